// Signals have time last, after any number of dimensions for the batch and the channels.
import { _internal, type DType, Tensor } from '../index.js';

export const greatest_common_divisor = (a: number, b: number): number => (b ? greatest_common_divisor(b, a % b) : a);

/**
 * Checks a tensor's dtype and its last dimensions, and gives the sizes before those.
 * @param last Sizes, or names for those that may be anything.
 * @param leading What the sizes before them must be, as in a stream that has begun.
 */
export function leading_sizes(
  subject: string,
  tensor: Tensor,
  last: (number | string)[],
  leading?: number[],
  dtype: DType = 'float32',
): number[] {
  if (!(tensor instanceof Tensor)) throw new TypeError(`${subject} must be a tensor, got ${_internal.shown(tensor)}`);
  const { shape } = tensor;
  const found = shape.slice(0, -last.length);
  const wanted = [...(leading ?? found), ...last];
  const fits = (size: number | string, at: number): boolean => typeof size === 'string' || size === shape[at];
  if (tensor.dtype === dtype && wanted.length === shape.length && wanted.every(fits)) return found;
  const rule = `${dtype} of shape [${[...(leading ?? ['...']), ...last].join(', ')}]`;
  throw new Error(`${subject} must be ${rule}, got ${tensor.dtype} of shape [${shape.join(', ')}]`);
}

/** One row for each of the signals that the `leading` sizes count, even if they are empty. */
export const as_batch = (tensor: Tensor, leading: number[]): Tensor =>
  leading.length > 0 ? tensor.flatten(0, leading.length - 1) : tensor.unsqueeze(0);
