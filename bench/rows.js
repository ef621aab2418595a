// Turns a row that `prepare.py` wrote into contenders.
import * as torch from 'torchlet';

import { onnx_contender } from './onnx.js';
import { tfjs_contender } from './tfjs.js';

/**
 * @typedef {import('./timing.js').Contender} Contender
 * @typedef {{ shape: number[], dtype: 'float32' | 'int64' | 'bool', start: number }} Stored
 * @typedef {{ values: Float32Array | BigInt64Array | Uint8Array, shape: number[], dtype: Stored['dtype'] }} Data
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
 *
 * @typedef {{ name: string, target: number, ours: Contender, onnx: Contender[], tfjs?: Contender }} Match
 */

const ARRAYS = { float32: Float32Array, int64: BigInt64Array, bool: Uint8Array };

/**
 * Compiles nested arguments to a function that builds them, so that a timed call does only what a user's would.
 * @param {any} value
 * @param {(stored: Stored, is_fixed: boolean) => () => unknown} operand
 * @returns {() => any}
 */
function builder(value, operand) {
  if (value?.operand) return operand(value.operand, value.is_fixed);
  if (typeof value !== 'object' || !JSON.stringify(value).includes('"operand"')) return () => value;
  if (Array.isArray(value)) {
    const items = value.map((item) => builder(item, operand));
    return () => items.map((item) => item());
  }
  const entries = Object.entries(value).map(([key, item]) => /** @type {const} */ ([key, builder(item, operand)]));
  return () => Object.fromEntries(entries.map(([key, item]) => [key, item()]));
}

/** @type {(output: any) => torch.Tensor} */
const first_tensor = (output) => (Array.isArray(output) ? first_tensor(output[0]) : output);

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
      const { values, shape, dtype } = load(stored);
      const make = () => torch.tensor(values, { shape, dtype });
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
 * @returns {Promise<Match>}
 */
export async function load_row(folder, read, is_scoped) {
  /** @type {Row} */
  const row = JSON.parse(new TextDecoder().decode(await read(`${folder}/row.json`)));
  const { buffer } = new Uint8Array(await read(`${folder}/data.bin`));
  /** @type {(stored: Stored) => Data} */
  const load = ({ shape, dtype, start }) => {
    const count = shape.reduce((product, size) => product * size, 1);
    return { values: new ARRAYS[dtype](buffer, start, count).slice(), shape, dtype };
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
  const loose = torchlet_contender(row, load);
  const ours = is_scoped && !row.carries_state ? { ...loose, run: () => torch.scope(loose.run) } : loose;
  return { ...row, ours, onnx, tfjs: tfjs_contender(row, inputs, weights) };
}
