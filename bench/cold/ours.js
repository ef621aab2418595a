// Torchlet's side of a cold trial.
import * as torch from 'torchlet';

import { SileroVad } from '../../examples/silero-vad/model.ts';
import { first_tensor, to_tensor } from '../torchlet.js';

/**
 * A .pt2 file's program, or else the port of silero-vad.
 * @param {string} file
 * @returns {Promise<{ forward: (...inputs: any[]) => unknown }>}
 */
async function load_model(file) {
  if (file.endsWith('.pt2')) return torch.export.load(file);
  const model = new SileroVad();
  await model.load(file, { prefix: '_model.' });
  return model;
}

/** @type {import('./trial.js').Side} */
export async function open([{ file, inputs }], { simd, packages }) {
  await torch.init({ simd, wasm: packages && `/dist/torchlet-${simd}.wasm` });
  const model = await load_model(file);
  return () => first_tensor(model.forward(...inputs.map(to_tensor))).data();
}
