// Copies a tensor's elements out to JavaScript.
import { array_name, type DTypeInfo, DTYPES } from './dtypes.js';
import type { Handle } from './handle.js';
import { sweep_if_due, use } from './residency.js';
import { bytes, checked, core, Exchange, floats, read_exchange } from './runtime.js';
import type { Nested, TensorData, TypedArray } from './types.js';

/** Up to this many floats, a loop beats making a view. */
const FEW = 24;

/** Points the exchange at the elements, and says whether they are a copy that `end_exposure` must free. */
function expose(tensor: Handle): boolean {
  sweep_if_due();
  return checked(core._expose_elements(use(tensor))) > 0;
}

const exposed_dtype = (): DTypeInfo => DTYPES[read_exchange(Exchange.detail)]!;

function exposed_view({ array, width }: DTypeInfo): TensorData {
  const length = read_exchange(Exchange.length) * width;
  const address = read_exchange(Exchange.address);
  return array === Float32Array
    ? floats.subarray(address >>> 2, (address >>> 2) + length)
    : new array(bytes.buffer, address, length);
}

export function copy_out(tensor: Handle, into?: TypedArray): TypedArray {
  const is_copy = expose(tensor);
  try {
    const dtype = exposed_dtype();
    const length = read_exchange(Exchange.length) * dtype.width;
    if (
      into !== undefined &&
      (array_name(into)?.replace('Clamped', '') !== dtype.array.name || into.length !== length)
    ) {
      const given = array_name(into) ? `${array_name(into)!}(${into.length})` : typeof into;
      throw new TypeError(
        `data: argument 'into' must be a ${dtype.array.name}(${length}) for ${dtype.name}, got ${given}`,
      );
    }

    const is_few = dtype.array === Float32Array && length <= FEW;
    // Made from another array, a new one is not first filled with zeros.
    if (!into && !is_few) return new (dtype.array as Float32ArrayConstructor)(exposed_view(dtype) as Float32Array);

    const result = into ?? new Float32Array(length);
    if (is_few) {
      const first = read_exchange(Exchange.address) >>> 2;
      for (let at = 0; at < length; at += 1) result[at] = floats[first + at]!;
    } else {
      (result as Float32Array).set(exposed_view(dtype) as Float32Array);
    }
    return result;
  } finally {
    if (is_copy) core.end_exposure();
  }
}

function to_number(value: bigint, caller: string): number {
  if (value > 2n ** 53n || value < -(2n ** 53n)) {
    throw new RangeError(`${caller}: a number holds integers up to 2⁵³, got ${String(value)}; use data() for BigInts`);
  }
  return Number(value);
}

/** The elements in nested arrays of `shape`. An empty shape asks for the only element. */
export function to_nested(tensor: Handle, caller: string, shape: number[]): Nested<number | boolean> {
  const is_copy = expose(tensor);
  try {
    const dtype = exposed_dtype();
    const count = read_exchange(Exchange.length);
    if (dtype.name === 'complex64')
      throw new TypeError(`${caller}: JavaScript has no complex numbers; use real and imag`);
    if (shape.length === 0 && count !== 1) throw new Error(`${caller}: needs a tensor of one element, got ${count}`);
    if (shape.length === 0 && dtype.name === 'float32') return floats[read_exchange(Exchange.address) >>> 2]!;

    const values = exposed_view(dtype);
    let next = 0;
    const build = (dim: number): Nested<number | boolean> => {
      if (dim === shape.length) {
        const value = values[next++]!;
        if (typeof value === 'bigint') return to_number(value, caller);
        return dtype.name === 'bool' ? value !== 0 : value;
      }
      const items = [];
      for (let index = 0; index < shape[dim]!; index += 1) items.push(build(dim + 1));
      return items;
    };
    return build(0);
  } finally {
    if (is_copy) core.end_exposure();
  }
}
