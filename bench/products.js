// `Linear` in float against the multiply-add limit, and in int8 against ONNX Runtime Web's int8.
import * as torch from 'torchlet';

import { multiply_add_contender } from './multiply_add.js';
import { onnx_contender } from './onnx.js';
import { time_interleaved } from './timing.js';
import { module_contender, to_data } from './torchlet.js';

const [INPUTS, OUTPUTS] = [384, 1536];
const SHARE_OF_LIMIT = 0.85;

/**
 * @param {number} rows
 * @param {boolean} is_scoped Frees the call's tensors with `torch.scope`, so that they need not be moved out of wasm.
 * @returns {Promise<import('./suite.js').Result>}
 */
export async function time_against_limit(rows, is_scoped) {
  const flops = 2 * rows * INPUTS * OUTPUTS;
  const linear = module_contender(new torch.nn.Linear(INPUTS, OUTPUTS), [to_data(torch.randn(rows, INPUTS))]);
  const loop = multiply_add_contender(flops, torch.runtime().simd === 'relaxed');
  const [ours, limit] = await time_interleaved([is_scoped ? { run: () => torch.scope(linear.run) } : linear, loop]);
  linear.release?.();
  const rates = [ours, limit].map((microseconds) => (flops / microseconds / 1000).toFixed(1)).join(' of ');
  return {
    name: `Linear ${rows} x ${INPUTS} to ${OUTPUTS}${is_scoped ? ', in a scope' : ''}: ${rates} GFLOP/s`,
    target: SHARE_OF_LIMIT,
    ours,
    limit,
  };
}

/**
 * @param {import('./models.js').Read} read
 * @returns {Promise<import('./rows.js').Match>}
 */
export async function int8_match(read) {
  const layer = torch.quantize_dynamic(new torch.nn.Linear(INPUTS, OUTPUTS));
  await layer.load(await read('rows/int8-linear.safetensors'));
  const input = to_data(torch.randn(128, INPUTS));
  const onnx = await onnx_contender(await read('rows/int8-linear.onnx'), [input], false);
  const name = `int8 Linear 128 x ${INPUTS} to ${OUTPUTS}`;
  return { name, target: 1, ours: module_contender(layer, [input]), onnx: [onnx], is_int8: true };
}
