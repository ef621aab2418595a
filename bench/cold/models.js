// Each model's files and inputs, for both sides of a cold trial.
import { basename, join } from 'node:path';

import * as torch from 'torchlet';

import { export_model } from '../../scripts/pytorch/exports.js';
import { PUBLISHED_ROWS, STEPS } from '../published.js';

/**
 * @typedef {import('./trial.js').Part} Part
 * @typedef {(models_folder: string) => Promise<{ ours: Part[], onnx: Part[] }>} Model
 */

/** @param {torch.Tensor} tensor */
const to_input = (tensor) => ({
  dtype: tensor.dtype,
  shape: tensor.shape,
  values: Array.from(/** @type {ArrayLike<number | bigint>} */ (tensor.data()), Number),
});

/** @param {string[]} path */
const load_tensors = async (...path) => /** @type {Record<string, torch.Tensor>} */ (await torch.load(join(...path)));

/** @type {(model: keyof STEPS, our_file: string) => Model} */
const streaming = (model, our_file) => async (folder) => {
  const { onnx_file, keys } = STEPS[model];
  const reference = await load_tensors(folder, model, 'reference.safetensors');
  const inputs = keys.map((key) => to_input(reference[key]));
  const [ours, onnx] = [our_file, onnx_file].map((file) => [{ file: `models/${model}/${file}`, inputs }]);
  return { ours, onnx };
};

/** @type {Model} Its ONNX files are two halves, which leave the FFTs out and take four states each. */
async function dtln(folder) {
  const reference = await load_tensors(folder, 'dtln', 'reference.safetensors');
  const [frame, state] = [reference['frame0.input'], reference['final.state1']].map(to_input);
  /** @param {number[]} shape */
  const inputs = (...shape) => [shape, ...Array(4).fill([1, 1, 128])].map((own) => to_input(torch.zeros(own)));
  return {
    ours: [{ file: 'models/dtln/dtln.pt2', inputs: [frame, state, state] }],
    onnx: [
      { file: 'models/dtln/model_p1.onnx', inputs: inputs(1, 1, 257) },
      { file: 'models/dtln/model_p2.onnx', inputs: inputs(1, 512, 1) },
    ],
  };
}

/** @param {(typeof PUBLISHED_ROWS)[string]} row */
async function published({ model, call = 0 }) {
  const [pt2, onnx] = [export_model(model, 'pt2'), export_model(model, 'onnx')];
  const cases = await load_tensors(pt2, 'cases.safetensors');
  const described = await torch.export.describe(join(pt2, 'default.pt2'));
  const inputs = described.inputs.map(({ name }) => to_input(cases[`${call}.input.${name}`]));
  return {
    ours: [{ file: `exports/${basename(pt2)}/default.pt2`, inputs }],
    onnx: [{ file: `exports/${basename(onnx)}/model.onnx`, inputs }],
  };
}

/** @type {Record<string, Model>} */
export const SILERO_MODELS = {
  'silero-vad': streaming('silero-vad', 'silero_vad_weights.jit'),
  'silero-vad.pt2': streaming('silero-vad', 'silero-vad.pt2'),
};

/** @type {Record<string, Model>} */
export const STREAMING_MODELS = {
  ...SILERO_MODELS,
  'dtln.pt2': dtln,
  'gtcrn.pt2': streaming('gtcrn', 'gtcrn.pt2'),
};

/** @type {Record<string, Model>} */
export const PUBLISHED_MODELS = Object.fromEntries(
  Object.entries(PUBLISHED_ROWS)
    .filter(([, row]) => !row.form && !row.port && !row.is_int8)
    .map(([name, row]) => [name, () => published(row)]),
);
