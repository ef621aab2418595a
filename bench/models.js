// The real streaming models, one step at a time: each port in `examples/` against its authors' ONNX file.
import * as torch from 'torchlet';

import { SileroVad } from '../examples/silero-vad/model.ts';
import { onnx_contender } from './onnx.js';

/**
 * @typedef {(path: string) => Promise<Uint8Array>} Read
 * @typedef {Omit<import('./rows.js').Match, 'name'>} Match
 */

/**
 * A reference tensor from the middle of the clip, as the typed array that a user would have.
 * @param {Read} read
 * @param {string} model
 * @returns {Promise<(key: string) => import('./rows.js').Data>}
 */
async function reference_of(read, model) {
  const tensors = /** @type {Record<string, torch.Tensor>} */ (
    await torch.load(await read(`${model}/reference.safetensors`))
  );
  return (key) => {
    const tensor = tensors[`mid.${key}`];
    return { values: /** @type {Float32Array} */ (tensor.data()), shape: tensor.shape, dtype: 'float32' };
  };
}

/** @param {import('./rows.js').Data} data */
const to_tensor = ({ values, shape }) => torch.tensor(values, { shape });

/** @type {Record<string, (read: Read) => Promise<Match>>} */
export const MODELS = {
  async 'silero-vad, one step'(read) {
    const reference = await reference_of(read, 'silero-vad');
    const [input, initial] = [reference('input'), reference('state_in')];
    const model = new SileroVad();
    await model.load(await read('silero-vad/silero_vad_weights.jit'), { prefix: '_model.' });

    let state = to_tensor(initial);
    const run = () => {
      const [probability, next] = model.forward(to_tensor(input), state);
      state = next;
      return probability.data();
    };
    const onnx = await onnx_contender(await read('silero-vad/silero_vad_openvino_16k.onnx'), [input, initial], true);
    return { target: 4, ours: { run, release: () => model.dispose() }, onnx: [onnx] };
  },
};
