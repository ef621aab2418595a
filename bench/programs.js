// Whole models from their .pt2 files, against their ONNX files.
import * as torch from 'torchlet';

import { MiniLM } from '../examples/minilm/model.ts';
import { ResNet18 } from '../examples/resnet18/model.ts';
import { dtln_frames, dtln_in_onnx, reference_of } from './models.js';
import { onnx_contender } from './onnx.js';
import { PUBLISHED_ROWS, STEPS } from './published.js';
import { module_contender, to_data, to_tensor } from './torchlet.js';

/**
 * @typedef {import('./models.js').Read} Read
 * @typedef {import('./models.js').Match} Match
 * @typedef {import('./rows.js').Data} Data
 */

const STREAMING_TARGET = 5;
const PORTS = { resnet18: ResNet18, minilm: MiniLM };

/**
 * A program whose outputs after the first are its next call's inputs after the first.
 * @param {Uint8Array} file
 * @param {() => Data} next_input
 * @param {Data[]} initial
 */
function streaming(file, next_input, initial) {
  const program = /** @type {torch.export.ExportedProgram<torch.Tensor[]>} */ (torch.export.load_sync(file));
  let state = initial.map(to_tensor);
  const run = () => {
    const outputs = program.forward(to_tensor(next_input()), ...state);
    state = outputs.slice(1);
    return outputs[0].data();
  };
  return { run, release: () => program.dispose() };
}

/**
 * @param {Read} read
 * @param {keyof STEPS} model
 * @returns {Promise<Match>}
 */
async function one_step(read, model) {
  const { onnx_file, keys } = STEPS[model];
  const reference = await reference_of(read, model);
  const inputs = keys.map((key) => to_data(reference[key]));
  const ours = streaming(await read(`${model}/${model}.pt2`), () => inputs[0], inputs.slice(1));
  const onnx = await onnx_contender(await read(`${model}/${onnx_file}`), inputs, true);
  return { target: STREAMING_TARGET, ours, onnx: [onnx] };
}

/** @type {Record<string, (read: Read, read_any: Read) => Promise<Match>>} The first reads in the models' folder. */
export const RECURRENT_PROGRAMS = {
  'silero-vad.pt2, one step': (read) => one_step(read, 'silero-vad'),

  async 'dtln.pt2, one step'(read) {
    const reference = await reference_of(read, 'dtln');
    const next_frame = dtln_frames(reference);
    const zeros = to_data(torch.zeros_like(reference['final.state1']));
    const shape = reference['frame0.input'].shape;
    const next_input = () => ({ values: next_frame(), shape, dtype: zeros.dtype });
    const ours = streaming(await read('dtln/dtln.pt2'), next_input, [zeros, zeros]);
    return { target: STREAMING_TARGET, ours, onnx: [await dtln_in_onnx(read, reference)] };
  },

  'gtcrn.pt2, one step': (read) => one_step(read, 'gtcrn'),

  async 'g2p-en.pt2, 12 words'(read, read_any) {
    const inputs = [(await reference_of(read, 'g2p-en')).ids, torch.zeros(1, 12, 256)].map(to_data);
    const onnx = await onnx_contender(await read_any('rows/g2p-en.onnx'), inputs, false);
    const program = torch.export.load_sync(await read('g2p-en/g2p-en.pt2'));
    return { target: 1, ours: module_contender(program, inputs), onnx: [onnx] };
  },
};

/**
 * @param {keyof PORTS} port
 * @param {torch.nn.Module} program It gives up its weights.
 */
function port_of(port, program) {
  const model = new PORTS[port]();
  // A published checkpoint may have buffers that the program does not; the outputs are compared in any case.
  model.load_state_dict(program.state_dict(), { strict: false });
  program.dispose();
  return model;
}

/**
 * @param {string} name One of `PUBLISHED_ROWS`.
 * @param {{ pt2: string, onnx: string }} folders
 * @param {Read} read
 * @returns {Promise<Match>}
 */
export async function published_match(name, folders, read) {
  const { call = 0, form = 'default', port, is_int8, target = 1 } = PUBLISHED_ROWS[name];
  const file = await read(`${folders.pt2}/${form}.pt2`);
  const cases = /** @type {Record<string, torch.Tensor>} */ (
    await torch.load(await read(`${folders.pt2}/cases.safetensors`))
  );
  const inputs = (await torch.export.describe(file)).inputs.map((own) => to_data(cases[`${call}.input.${own.name}`]));
  // The published int8 MiniLM takes token types too.
  const token_types = is_int8 ? [to_data(torch.zeros(inputs[0].shape, { dtype: 'int64' }))] : [];
  const onnx = await onnx_contender(await read(`${folders.onnx}/model.onnx`), [...inputs, ...token_types], false);
  const program = torch.export.load_sync(file);
  if (is_int8) torch.quantize_dynamic(program);
  const ours = module_contender(port ? port_of(port, program) : program, inputs);
  return { target, ours, onnx: [onnx], is_int8 };
}
