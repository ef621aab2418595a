/// <reference lib="esnext.disposable" preserve="true" />
// Tensors load first: their class must exist before anything that extends or wraps it.
export { Tensor } from './tensor.js';

export { type IncompatibleKeys, load, load_sync, save, type StateDictOptions } from './checkpoints.js';
export * from './generated/torch.js';
export { init, init_sync, type InitOptions, type InitSyncOptions, runtime, type RuntimeInfo } from './init.js';
export { memory, type MemoryInfo } from './memory.js';
/** Modules, their Options, and their functional forms. */
export * as nn from './nn.js';
/** Programs saved by `torch.export.save`. */
export * as export from './export.js';
/** Fourier transforms of any length. */
export * as fft from './generated/fft.js';
export { type OpTime, type Profile, profile } from './profile.js';
export { type QuantizationOptions, type QuantizationSpec, quantize_dynamic } from './quantization.js';
export type { LoadOptions } from './reading.js';
export { scope } from './scope.js';
export type { Source } from './sources.js';
export { tensor, type TensorOptions } from './tensor_from.js';
export type { DType, Index, Nested, Scalar, TensorData, TypedArray } from './types.js';
/** Norms. */
export * as linalg from './generated/linalg.js';
/** Special functions, most of which are also in `torch` itself. */
export * as special from './generated/special.js';
/** @internal */
export * as _internal from './internal.js';
