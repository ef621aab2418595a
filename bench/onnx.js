// ONNX Runtime Web, on its wasm backend with its default, full graph optimisation.
import * as ort from 'onnxruntime-web';

import { input_source } from './inputs.js';

/** @typedef {import('./rows.js').Data} Data */

/**
 * @param {string} [folder] Where its wasm files are served, in a browser.
 * @param {number} [threads]
 */
export function start_onnx(folder, threads = 1) {
  ort.env.wasm.numThreads = threads;
  ort.env.logLevel = 'error';
  if (folder) ort.env.wasm.wasmPaths = folder;
}

/** @param {Uint8Array | string} model Its bytes, or where they are. */
export const open_session = (model) =>
  ort.InferenceSession.create(/** @type {Uint8Array} */ (model), { executionProviders: ['wasm'], logSeverityLevel: 3 });

/** @param {Data} data */
export const onnx_tensor = ({ dtype, values, shape }) => new ort.Tensor(dtype, values, shape);

/**
 * @param {Uint8Array} model
 * @param {Data[]} inputs
 * @param {boolean} carries_state The last outputs become the next call's inputs, after the first.
 * @returns {Promise<import('./timing.js').Contender>}
 */
export async function onnx_contender(model, inputs, carries_state) {
  const session = await open_session(model);
  const { inputNames, outputNames } = session;
  const feeds = Object.fromEntries(inputNames.map((name, at) => [name, onnx_tensor(inputs[at])]));
  const carried = carries_state ? outputNames.slice(1 - inputNames.length) : [];

  const next_input = input_source(inputs[0]);
  const run = async () => {
    feeds[inputNames[0]] = onnx_tensor(next_input());
    const outputs = await session.run(feeds);
    carried.forEach((name, at) => (feeds[inputNames[at + 1]] = /** @type {any} */ (outputs[name])));
    return /** @type {Float32Array} */ (outputs[outputNames[0]].data);
  };
  return { run, release: () => session.release() };
}
