import type { Tensor } from './tensor.js';

/** The type of a tensor's elements. `int8` is for storing, copying and converting only. */
export type DType = 'float32' | 'int64' | 'int32' | 'uint8' | 'int8' | 'bool' | 'complex64';

/** A whole number counts as an int beside an int64 or int32 tensor, and as a float elsewhere. A BigInt is always an int. */
export type Scalar = number | bigint | boolean;

/** One item of Python's `x[...]`: an integer, a slice such as `'1:-1'`, `null`, `'...'`, or indices or a mask. */
export type Index = Scalar | string | null | Tensor | Nested<Scalar>;

/** A value, or arrays of them to any depth. */
export type Nested<T> = T | readonly Nested<T>[];

/** What `data()` gives: `BigInt64Array` for int64, `Uint8Array` for bool, and interleaved floats for complex64. */
export type TensorData = Float32Array | BigInt64Array | Int32Array | Uint8Array | Int8Array;

/** Any typed array that a tensor can be made from. */
export type TypedArray =
  TensorData | Float64Array | BigUint64Array | Uint32Array | Int16Array | Uint16Array | Uint8ClampedArray;
