// The inputs of timed calls.

/**
 * @typedef {object} Data
 * @property {Float32Array | BigInt64Array | Int32Array | Uint8Array} values
 * @property {number[]} shape
 * @property {'float32' | 'int64' | 'int32' | 'uint8' | 'bool'} dtype
 * @property {number | null} [varying_dim] A dimension whose size changes at every call.
 */

const SHORTENINGS = 8;

/**
 * Gives each call's input, starting with the whole of `data`.
 * @param {Data} data
 * @returns {() => Data}
 */
export function input_source(data) {
  const dim = data.varying_dim;
  if (typeof dim !== 'number') return () => data;

  const inputs = Array.from({ length: SHORTENINGS }, (_, less) => ({
    dtype: data.dtype,
    shape: data.shape.map((size, at) => (at === dim ? size - less : size)),
    values: data.values.subarray(0, (data.values.length / data.shape[dim]) * (data.shape[dim] - less)),
  }));
  let calls = 0;
  return () => inputs[calls++ % SHORTENINGS];
}
