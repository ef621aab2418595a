// The real streaming models, one step at a time: each port in `examples/` against its authors' ONNX files.
import * as torch from 'torchlet';

import { Dtln, FRAME, HOP } from '../examples/dtln/model.ts';
import { Gtcrn } from '../examples/gtcrn/model.ts';
import { SileroVad } from '../examples/silero-vad/model.ts';
import { onnx_contender, onnx_tensor, open_session } from './onnx.js';
import { STEPS } from './published.js';
import { module_contender, to_data, to_tensor } from './torchlet.js';

/**
 * @typedef {(path: string) => Promise<Uint8Array>} Read
 * @typedef {import('./rows.js').Data} Data
 * @typedef {Omit<import('./rows.js').Match, 'name'>} Match
 */

/**
 * @param {Read} read
 * @param {string} model
 */
export async function reference_of(read, model) {
  return /** @type {Record<string, torch.Tensor>} */ (await torch.load(await read(`${model}/reference.safetensors`)));
}

/**
 * Gives each of the items in turn, for ever.
 * @template Item
 * @param {Item[]} items
 */
function cycle(items) {
  let count = 0;
  return () => items[count++ % items.length];
}

/** @param {Record<string, torch.Tensor>} reference */
export function dtln_frames(reference) {
  const audio = /** @type {Float32Array} */ (torch.nn.functional.pad(reference.audio, [FRAME - HOP, 0]).data());
  const starts = Array.from({ length: reference.audio.numel() / HOP }, (_, step) => step * HOP);
  return cycle(starts.map((start) => audio.subarray(start, start + FRAME)));
}

/**
 * The two halves of DTLN leave their FFTs to the caller. The peer gets those for free, from the reference.
 * @param {Read} read
 * @param {Record<string, torch.Tensor>} reference
 * @returns {Promise<import('./timing.js').Contender>}
 */
export async function dtln_in_onnx(read, reference) {
  const zeros = onnx_tensor(to_data(torch.zeros(1, 1, 128)));
  /** @type {(file: string, inputs: torch.Tensor) => Promise<() => Promise<Float32Array>>} */
  const open_half = async (file, inputs) => {
    const session = await open_session(await read(file));
    const [input, ...states] = session.inputNames;
    const next_input = cycle(inputs.unbind().map(to_data));
    const feeds = Object.fromEntries(states.map((name) => [name, zeros]));
    return async () => {
      feeds[input] = onnx_tensor(next_input());
      const outputs = await session.run(feeds);
      const [output, joined] = session.outputNames.map((name) => /** @type {Float32Array} */ (outputs[name].data));
      states.forEach((name, at) => {
        feeds[name] = onnx_tensor({
          values: joined.subarray(128 * at, 128 * (at + 1)),
          shape: [1, 1, 128],
          dtype: 'float32',
        });
      });
      return output;
    };
  };
  const first = await open_half('dtln/model_p1.onnx', reference['stream.mag'].view(-1, 1, 1, FRAME / 2 + 1));
  const second = await open_half('dtln/model_p2.onnx', reference['stream.y1'].view(-1, 1, FRAME, 1));
  return { run: () => first().then(second) };
}

/** @type {Record<string, (read: Read) => Promise<Match>>} */
export const MODELS = {
  async 'silero-vad, one step'(read) {
    const reference = await reference_of(read, 'silero-vad');
    const { onnx_file, keys } = STEPS['silero-vad'];
    const [input, initial] = keys.map((key) => to_data(reference[key]));
    const model = new SileroVad();
    await model.load(await read('silero-vad/silero_vad_weights.jit'), { prefix: '_model.' });

    let state = to_tensor(initial);
    const run = () => {
      const [probability, next] = model.forward(to_tensor(input), state);
      state = next;
      return probability.data();
    };
    const onnx = await onnx_contender(await read(`silero-vad/${onnx_file}`), [input, initial], true);
    return { target: 4, ours: { run, release: () => model.dispose() }, onnx: [onnx] };
  },

  async 'dtln, one step'(read) {
    const reference = await reference_of(read, 'dtln');
    const model = new Dtln();
    await model.load(await read('dtln/model.pth'));

    const next_frame = dtln_frames(reference);
    const run = () => model.forward(torch.tensor(next_frame(), { shape: [1, 1, FRAME] })).data();
    return { target: 4, ours: { run, release: () => model.dispose() }, onnx: [await dtln_in_onnx(read, reference)] };
  },

  async 'gtcrn, one step'(read) {
    const reference = await reference_of(read, 'gtcrn');
    const input = to_data(reference['mid.mix']);
    const caches = ['conv', 'tra', 'inter'].map((name) => to_data(torch.zeros_like(reference[`final.${name}_cache`])));
    const model = new Gtcrn();
    await model.load(await read('gtcrn/model_trained_on_dns3.tar'));

    const onnx = await onnx_contender(await read(`gtcrn/${STEPS.gtcrn.onnx_file}`), [input, ...caches], true);
    return { target: 3, ours: module_contender(model, [input]), onnx: [onnx] };
  },
};
