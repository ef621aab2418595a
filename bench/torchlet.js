// Torchlet as a contender: typed arrays in, a typed array out, and nothing disposed.
import * as torch from 'torchlet';

import { input_source } from './inputs.js';

/**
 * @typedef {import('./inputs.js').Data} Data
 * @typedef {import('./timing.js').Contender} Contender
 */

/** @type {(tensor: torch.Tensor) => Data} The typed array that a user would have. */
export const to_data = (tensor) => ({
  values: /** @type {Float32Array} */ (tensor.data()),
  shape: tensor.shape,
  dtype: /** @type {Data['dtype']} */ (tensor.dtype),
});

/** @param {Data} data */
export const to_tensor = ({ values, shape, dtype }) => torch.tensor(values, { shape, dtype });

/** @type {(output: any) => torch.Tensor} */
export const first_tensor = (output) =>
  output instanceof torch.Tensor ? output : first_tensor(Array.isArray(output) ? output[0] : Object.values(output)[0]);

/**
 * Makes each call's tensor from a typed array.
 * @param {Data} data
 */
export function tensor_source(data) {
  const next_input = input_source(data);
  return () => to_tensor(next_input());
}

/**
 * @param {torch.nn.Module} module
 * @param {Data[]} inputs
 * @returns {Contender}
 */
export function module_contender(module, inputs) {
  const sources = inputs.map(tensor_source);
  return {
    run: () => first_tensor(module.forward(...sources.map((make) => make()))).data(),
    release: () => module.dispose(),
  };
}
