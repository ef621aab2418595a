// Turns a row that `prepare.py` wrote into contenders.
import * as torch from 'torchlet';

import { onnx_contender } from './onnx.js';
import { tfjs_contender } from './tfjs.js';
import { first_tensor, module_contender, tensor_source } from './torchlet.js';

/**
 * @typedef {import('./timing.js').Contender} Contender
 * @typedef {import('./inputs.js').Data} Data
 * @typedef {Omit<Data, 'values'> & { start: number }} Stored
 *
 * @typedef {object} Row
 * @property {string} name
 * @property {string} call
 * @property {number} target
 * @property {boolean} carries_state
 * @property {[unknown[], object] | null} layer
 * @property {unknown[]} args
 * @property {object} kwargs
 * @property {Record<string, Stored>} weights
 * @property {number} forms
 * @property {boolean} is_exported
 * @property {Stored} expected PyTorch's first output.
 *
 * @typedef {{ name: string, target: number, ours: Contender, onnx: Contender[], tfjs?: Contender, is_int8?: boolean }} Match
 * @typedef {Match & { program?: Contender, pytorch: Contender }} RowMatch
 */

const ARRAYS = { float32: Float32Array, int64: BigInt64Array, int32: Int32Array, uint8: Uint8Array, bool: Uint8Array };

/**
 * Compiles nested arguments to a function that builds them, so that a timed call does only what a user's would.
 * @param {any} value
 * @param {(stored: Stored, is_fixed: boolean) => () => unknown} operand
 * @returns {() => any}
 */
function builder(value, operand) {
  if (value?.operand) {
    /** @type {() => any} */
    const make = operand(value.operand, value.is_fixed);
    const [method, ...args] = value.view ?? [];
    return method ? () => make()[method](...args) : make;
  }
  if (typeof value !== 'object' || !JSON.stringify(value).includes('"operand"')) return () => value;
  if (Array.isArray(value)) {
    const items = value.map((item) => builder(item, operand));
    return () => items.map((item) => item());
  }
  const entries = Object.entries(value).map(([key, item]) => /** @type {const} */ ([key, builder(item, operand)]));
  return () => Object.fromEntries(entries.map(([key, item]) => [key, item()]));
}

/**
 * @param {Row} row
 * @param {(stored: Stored) => Data} load
 * @returns {Contender}
 */
function torchlet_contender(row, load) {
  const path = row.call.split('.');
  /** @type {any} */
  const named = path[0] === 'Tensor' ? undefined : path.reduce((/** @type {any} */ holder, key) => holder[key], torch);
  /** @type {(args: any[]) => any} */
  let call = named ? (args) => named(...args) : ([self, ...rest]) => self[path[1]](...rest);
  /** @type {torch.nn.Module | undefined} */
  let layer;
  if (row.layer) {
    const made = (layer = /** @type {torch.nn.Module} */ (new named(...row.layer[0], row.layer[1])));
    for (const [name, tensor] of Object.entries(made.state_dict())) tensor.copy_(load(row.weights[name]).values);
    call = (args) => made.forward(...args);
  }

  const all = Object.keys(row.kwargs).length > 0 ? [...row.args, row.kwargs] : row.args;
  const builders = all.map((value) =>
    builder(value, (stored, is_fixed) => {
      const make = tensor_source(load(stored));
      const constant = is_fixed ? make() : undefined;
      return constant ? () => constant : make;
    }),
  );
  const release = () => layer?.dispose();
  if (!row.carries_state) return { run: () => first_tensor(call(builders.map((build) => build()))).data(), release };

  let state = builders[1]();
  const is_cell = row.call.endsWith('Cell');
  const run = () => {
    const output = call([builders[0](), state]);
    state = is_cell ? output : output[1];
    return first_tensor(output).data();
  };
  return { run, release };
}

/**
 * @param {string} folder
 * @param {(path: string) => Promise<Uint8Array>} read
 * @param {boolean} is_scoped
 * @returns {Promise<RowMatch>}
 */
export async function load_row(folder, read, is_scoped) {
  /** @type {Row} */
  const row = JSON.parse(new TextDecoder().decode(await read(`${folder}/row.json`)));
  const { buffer } = new Uint8Array(await read(`${folder}/data.bin`));
  /** @type {(stored: Stored) => Data} */
  const load = ({ shape, dtype, start, varying_dim }) => {
    const count = shape.reduce((product, size) => product * size, 1);
    return { values: new ARRAYS[dtype](buffer, start, count).slice(), shape, dtype, varying_dim };
  };

  /** @type {Data[]} */
  const inputs = [];
  builder([row.args, row.kwargs], (stored, is_fixed) => {
    if (!is_fixed) inputs.push(load(stored));
    return () => undefined;
  });
  const onnx = [];
  for (let form = 0; form < row.forms; form += 1) {
    onnx.push(await onnx_contender(await read(`${folder}/${form}.onnx`), inputs, row.carries_state));
  }
  const weights = Object.fromEntries(Object.entries(row.weights).map(([name, stored]) => [name, load(stored)]));
  const [ours, program] = [
    ...(row.call ? [torchlet_contender(row, load)] : []),
    ...(row.is_exported ? [module_contender(torch.export.load_sync(await read(`${folder}/program.pt2`)), inputs)] : []),
  ].map((loose) => (is_scoped && !row.carries_state ? { ...loose, run: () => torch.scope(loose.run) } : loose));
  const tfjs = row.is_exported ? undefined : tfjs_contender(row, inputs, weights);
  return { ...row, ours, program, onnx, tfjs, pytorch: { run: () => load(row.expected).values } };
}
