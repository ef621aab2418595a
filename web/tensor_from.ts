// Makes a tensor from JavaScript data.
import { array_name, DTYPE_NAMED, type DTypeInfo } from './dtypes.js';
import * as host from './generated/host.js';
import { ANY, one_of, read_options, type Signature } from './named_arguments.js';
import { bytes, Exchange, floats, read_exchange } from './runtime.js';
import type { Tensor } from './tensor.js';
import type { DType, Nested, Scalar, TensorData, TypedArray } from './types.js';
import { is_plain_object, shown } from './values.js';

/** How `tensor` reads its data. */
export interface TensorOptions {
  /** By default, the shape of the nested arrays, or the typed array's length. */
  shape?: readonly number[];
  /** By default, float32 for numbers, int64 for BigInts, bool for booleans, and a typed array's own type. */
  dtype?: DType;
  /** The only device there is. */
  device?: 'cpu';
}

const MOST_DIMENSIONS = 12;

const DTYPE_OF_ARRAY: Partial<Record<string, DType>> = {
  Float32Array: 'float32',
  Float64Array: 'float32',
  Float16Array: 'float32',
  BigInt64Array: 'int64',
  BigUint64Array: 'int64',
  Uint32Array: 'int64',
  Int32Array: 'int32',
  Int16Array: 'int32',
  Uint16Array: 'int32',
  Uint8Array: 'uint8',
  Uint8ClampedArray: 'uint8',
  Int8Array: 'int8',
};

const is_row = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || array_name(value) !== undefined;

const DTYPE = one_of(...DTYPE_NAMED.keys());
const OPTIONS: Signature<TensorOptions> = { shape: [ANY, null], dtype: [DTYPE, null], device: [one_of('cpu'), 'cpu'] };

/** The usual options are let through at once, since the full check takes longer than making a small tensor. */
function are_usual(options: unknown): boolean {
  if (!is_plain_object(options)) return false;
  for (const key in options) if (key !== 'shape' && (key !== 'dtype' || !DTYPE_NAMED.has(options[key]))) return false;
  return true;
}

const find_dtype = (name: DType | undefined): DTypeInfo => DTYPE_NAMED.get(name)!;

const DTYPE_OF_LEAF: Partial<Record<string, DType>> = { bigint: 'int64', boolean: 'bool' };

/** PyTorch's promotion, which is by the dtypes' order, except that neither kind of byte holds the other. */
function promoted(first: DType | undefined, second: DType): DType {
  if (!first || first === second) return second;
  if (first.endsWith('int8') && second.endsWith('int8')) return 'int32';
  return find_dtype(first).index > find_dtype(second).index ? first : second;
}

/** The leaves of nested arrays in row-major order, with the arrays' shape and the dtype that holds them all. */
function flatten(data: unknown): { leaves: Scalar[]; shape: number[]; dtype: DType } {
  const shape: number[] = [];
  for (let level = data; is_row(level) && shape.length <= MOST_DIMENSIONS; level = level[0]) shape.push(level.length);

  const leaves: Scalar[] = [];
  let dtype: DType | undefined;
  const collect = (value: unknown, dim: number, row_dtype?: DType): void => {
    if (dim < shape.length) {
      if (!is_row(value) || value.length !== shape[dim]) {
        throw new TypeError(`tensor: every array at depth ${dim} of argument 'data' must have ${shape[dim]!} items`);
      }
      const own = Array.isArray(value) ? undefined : DTYPE_OF_ARRAY[array_name(value)!];
      if (own) dtype = promoted(dtype, own);
      for (let index = 0; index < value.length; index += 1) collect(value[index], dim + 1, own);
      return;
    }

    const own = row_dtype ?? (typeof value === 'number' ? 'float32' : DTYPE_OF_LEAF[typeof value]);
    if (!own) {
      const rule = 'must hold numbers, BigInts or booleans in evenly nested arrays';
      throw new TypeError(`tensor: argument 'data' ${rule}, got ${shown(value)}`);
    }
    if (own !== dtype) dtype = promoted(dtype, own);
    leaves.push(value as Scalar);
  };
  collect(data, 0);
  return { leaves, shape, dtype: dtype ?? 'float32' };
}

function to_integer(value: Scalar, { name, limits }: DTypeInfo): number | bigint {
  if (typeof value === 'bigint' && name === 'int64' && BigInt.asIntN(64, value) === value) return value;
  const whole = Math.trunc(Number(value));
  if (whole >= limits![0] && whole <= limits![1] && !(typeof value === 'bigint' && name === 'int64')) {
    return name === 'int64' ? BigInt(whole) : whole;
  }
  throw new RangeError(`tensor: dtype ${name} cannot hold ${String(value)}`);
}

/** `step` is 2 to write real numbers as complex ones. */
function convert(values: ArrayLike<Scalar>, dtype: DTypeInfo, into: TensorData, step: number): void {
  if (step > 1) (into as Float32Array).fill(0);
  for (let at = 0; at < values.length; at += 1) {
    const value = values[at]!;
    if (dtype.limits) into[at] = to_integer(value, dtype);
    else into[at * step] = dtype.name === 'bool' ? Number(Number(value) !== 0) : Number(value);
  }
}

/** A transferred array looks empty, and only reading it shows the difference in every engine. */
function check_not_transferred(array: TypedArray): void {
  try {
    array.at(0);
  } catch {
    throw new TypeError("tensor: the buffer of argument 'data' has been transferred");
  }
}

/** A typed array for complex64 is interleaved, as `data()` gives it. */
function fill(values: ArrayLike<Scalar>, dtype: DTypeInfo, shape: readonly number[] | null): Tensor {
  const own = array_name(values);
  if (own && values.length === 0) check_not_transferred(values as TypedArray);
  if (own === 'Uint8Array' && dtype.name === 'bool') {
    // A mask: wasm makes its bytes 0 or 1 far sooner than a loop here.
    const raw = fill(values, find_dtype('uint8'), shape);
    try {
      return raw.bool();
    } finally {
      raw.dispose();
    }
  }

  const count = own ? values.length / dtype.width : values.length;
  if (count % 1 !== 0) throw new TypeError(`tensor: complex64 takes pairs of floats, got ${values.length} floats`);
  const result = host.tensor(dtype.index, count, shape);
  const address = read_exchange(Exchange.address);

  if (own && dtype.array === Float32Array && !own.startsWith('Big')) {
    floats.set(values as Float32Array, address >>> 2);
    return result;
  }
  const into = new dtype.array(bytes.buffer, address, count * dtype.width);
  try {
    const fits = own && DTYPE_OF_ARRAY[own] === dtype.name && (dtype.name !== 'int64' || own === 'BigInt64Array');
    if (fits) (into as Int32Array).set(values as Int32Array);
    else convert(values, dtype, into, own ? 1 : dtype.width);
    return result;
  } catch (error) {
    result.dispose();
    throw error;
  }
}

/** Copies a number, nested arrays or a typed array into a new tensor. */
export function tensor(data: Nested<Scalar | TypedArray>, options?: TensorOptions): Tensor {
  if (options !== undefined && !are_usual(options)) read_options('tensor', OPTIONS, options);
  const own = array_name(data);
  if (own && own in DTYPE_OF_ARRAY) {
    return fill(data as TypedArray, find_dtype(options?.dtype ?? DTYPE_OF_ARRAY[own]), options?.shape ?? null);
  }
  const { leaves, shape, dtype } = flatten(data);
  return fill(leaves, find_dtype(options?.dtype ?? dtype), options?.shape ?? shape);
}
