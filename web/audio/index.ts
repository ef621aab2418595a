// The entry `torchlet/audio`. It reaches the rest only through '../index.js', so that both share one wasm instance.
export { Framer, type FramingOptions, OverlapAdd } from './framing.js';
export { MelScale, melscale_fbanks, type MelScaleOptions, MelSpectrogram, type MelSpectrogramOptions } from './mel.js';
export { create_node, type NodeOptions, type ProcessorNode } from './node.js';
export { type Processor, type ProcessorContext, register_processor } from './processor.js';
export type { Timing } from './protocol.js';
export { Resample, resample, type ResampleOptions, StreamingResample } from './resampling.js';
export { Spectrogram, type SpectrogramOptions } from './spectrogram.js';
export { StreamingISTFT, StreamingSTFT, type StreamingSTFTOptions } from './stft.js';
