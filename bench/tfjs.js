// TensorFlow.js on its wasm backend with one thread, for the rows that it has a direct counterpart of.
import { setThreadsCount, setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';

/**
 * @typedef {import('./rows.js').Data} Data
 * @typedef {import('./timing.js').Contender} Contender
 * @typedef {(x: tf.Tensor, state: tf.Tensor[], weights: Record<string, tf.Tensor>) => tf.Tensor[]} Step
 */

/** @param {string} [folder] Where its wasm files are served, in a browser. */
export async function start_tfjs(folder) {
  if (folder) setWasmPaths(folder);
  setThreadsCount(1);
  tf.enableProdMode();
  if (!(await tf.setBackend('wasm'))) throw new Error('TensorFlow.js could not start its wasm backend');
}

/** @type {(x: tf.Tensor, weight: tf.Tensor, bias: tf.Tensor) => tf.Tensor} */
const linear = (x, weight, bias) => tf.fused.matMul({ a: x, b: weight, bias });

/** @type {Record<string, Step>} Each takes the input's product and gives the next state. */
const STEPS = {
  RNN: (x, [h], { weight_hh, bias_hh }) => [tf.tanh(tf.add(x, linear(h, weight_hh, bias_hh)))],
  GRU(x, [h], { weight_hh, bias_hh }) {
    const [input, state] = [x, linear(h, weight_hh, bias_hh)].map((gates) => tf.split(gates, 3, 1));
    const [reset, update] = [0, 1].map((gate) => tf.sigmoid(tf.add(input[gate], state[gate])));
    const fresh = tf.tanh(tf.add(input[2], tf.mul(reset, state[2])));
    return [tf.add(fresh, tf.mul(update, tf.sub(h, fresh)))];
  },
  LSTM(x, [h, c], { weight_hh, bias_hh }) {
    const [i, f, g, o] = tf.split(tf.add(x, linear(h, weight_hh, bias_hh)), 4, 1);
    const cell = tf.add(tf.mul(tf.sigmoid(f), c), tf.mul(tf.sigmoid(i), tf.tanh(g)));
    return [tf.mul(tf.sigmoid(o), tf.tanh(cell)), cell];
  },
};

/** @type {Record<string, (...inputs: tf.Tensor[]) => tf.Tensor>} Ops whose only arguments are tensors. */
const OPS = {
  add: tf.add,
  sub: tf.sub,
  mul: tf.mul,
  div: tf.div,
  exp: tf.exp,
  log: tf.log,
  sin: tf.sin,
  sqrt: tf.sqrt,
  tanh: tf.tanh,
  sigmoid: tf.sigmoid,
  relu: tf.relu,
  maximum: tf.maximum,
  matmul: (a, b) => tf.matMul(a, b),
  bmm: (a, b) => tf.matMul(a, b),
};

/** @param {Data} data */
const tfjs_tensor = ({ values, shape }) => tf.tensor(/** @type {Float32Array} */ (values), shape);

/**
 * @param {string} kind
 * @param {Data[]} inputs
 * @param {Record<string, tf.Tensor>} weights
 * @returns {() => tf.Tensor}
 */
function recurrent(kind, [input, ...initial], weights) {
  const [batch, width] = input.shape.slice(-2);
  const zeros = Array.from({ length: kind === 'LSTM' ? 2 : 1 }, () => tf.zeros([batch, width]));
  let carried = initial.map((data) => tfjs_tensor({ ...data, shape: [batch, width] }));
  return () => {
    const products = linear(tf.reshape(tfjs_tensor(input), [-1, width]), weights.weight_ih, weights.bias_ih);
    if (carried.length > 0) {
      const next = STEPS[kind](products, carried, weights).map((state) => tf.keep(state));
      tf.dispose(carried);
      carried = next;
      return tf.clone(next[0]);
    }
    /** @type {tf.Tensor[]} */
    let state = zeros;
    const steps = tf.split(products, input.shape[0]);
    return tf.concat(steps.map((step) => (state = STEPS[kind](step, state, weights))[0]));
  };
}

/**
 * @param {import('./rows.js').Row} row
 * @param {Data[]} inputs
 * @param {Record<string, Data>} stored_weights
 * @returns {Contender | undefined}
 */
export function tfjs_contender(row, inputs, stored_weights) {
  const name = (row.call.split('.').at(-1) ?? '').replace('Cell', '');
  const is_op = name in OPS && row.args.length === inputs.length && Object.keys(row.kwargs).length === 0;
  if (!(is_op || name in STEPS || name === 'Linear') || inputs.some(({ dtype }) => dtype !== 'float32'))
    return undefined;

  const weights = Object.fromEntries(
    Object.entries(stored_weights).map(([key, data]) => [
      key.replace('_l0', ''),
      tf.tidy(() => tf.transpose(tfjs_tensor(data))),
    ]),
  );
  let compute = () => OPS[name](...inputs.map(tfjs_tensor));
  if (name in STEPS) compute = recurrent(name, inputs, weights);
  if (name === 'Linear') compute = () => linear(tfjs_tensor(inputs[0]), weights.weight, weights.bias);
  return { run: () => tf.tidy(() => compute().dataSync()), release: () => tf.dispose(weights) };
}

/**
 * One addition of tensors that exist already, with its release.
 * @param {Float32Array} values
 * @returns {Contender}
 */
export function tfjs_small_op(values) {
  const [a, b] = [tf.tensor(values), tf.tensor(values)];
  return { run: () => (tf.add(a, b).dispose(), values) };
}
