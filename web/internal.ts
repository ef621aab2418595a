// What `torchlet/audio` uses of this entry besides its public API, so that it bundles no second copy.
export { ANY, BOOLEAN, DICT, FUNCTION, one_of, read_arguments, read_options } from './named_arguments.js';
export { read_whole } from './reading.js';
export { is_plain_object, shown } from './values.js';
export { download_wasm } from './wasm_file.js';
