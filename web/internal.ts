// What `torchlet/audio` uses of this entry besides its public API, so that it bundles no second copy.
export { read_whole } from './checkpoints.js';
export { download_wasm } from './init.js';
export { class_of } from './sources.js';
export { is_plain_object } from './wire.js';
