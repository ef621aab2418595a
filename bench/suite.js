// Runs the benchmark in whichever engine loads it.
import * as torch from 'torchlet';

import { check_agreement, find_angle } from './agreement.js';
import { MODELS } from './models.js';
import { start_onnx } from './onnx.js';
import { published_match, RECURRENT_PROGRAMS } from './programs.js';
import { int8_match, time_against_limit } from './products.js';
import { load_row } from './rows.js';
import { play_sweep } from './sweep/play.js';
import { start_tfjs, tfjs_small_op } from './tfjs.js';
import { let_pools_settle, time_interleaved } from './timing.js';

/**
 * @typedef {object} Plan
 * @property {string} pattern Picks rows by name.
 * @property {Record<string, string>} folders The rows that `prepare.py` wrote, by name.
 * @property {Record<string, { pt2: string, onnx: string }>} programs The folders of the published models' rows.
 * @property {boolean} has_models
 * @property {boolean} is_scoped Wraps each of Torchlet's calls in `torch.scope`.
 * @property {'relaxed' | 'plain'} simd
 * @property {number} threads For Torchlet and ONNX Runtime Web alike.
 * @property {number} [sweep_seconds] If given, `folders` are a sweep's, and none starts after this long.
 * @property {string} [packages] Where npm packages are served, in a browser.
 *
 * @typedef {{ name: string, target?: number, ours: number, onnx?: number, tfjs?: number, limit?: number }} Result In microseconds.
 */

/**
 * @param {import('./rows.js').Match} match
 * @returns {Promise<Result>}
 */
async function play({ name, target, ours, onnx, tfjs, is_int8 }) {
  const contenders = [ours, ...onnx, ...(tfjs ? [tfjs] : [])];
  await check_agreement(name, contenders, is_int8 ? find_angle : undefined);
  const times = await time_interleaved(contenders);
  for (const { release } of contenders) await release?.();
  const onnx_times = times.slice(1, 1 + onnx.length);
  return { name, target, ours: times[0], onnx: Math.min(...onnx_times), tfjs: tfjs && times.at(-1) };
}

/** @returns {Promise<Result[]>} */
async function time_small_op() {
  const values = Float32Array.from({ length: 16 }, (_, index) => index);
  const [a, b] = [torch.tensor(values), torch.tensor(values)];
  const [released, dropped, tfjs] = await time_interleaved([
    { run: () => (a.add(b).dispose(), values) },
    { run: () => (a.add(b), values) },
    tfjs_small_op(values),
  ]);
  return [
    { name: 'One small op, with its release', target: 10, ours: released, tfjs },
    { name: 'One small op, never disposed', ours: dropped, tfjs },
  ];
}

/**
 * @param {Plan} plan
 * @param {(path: string) => Promise<Uint8Array>} read Reads under `rows/`, `models/` and `exports/`.
 * @param {(result: any) => unknown} report Takes a `Result`, or a sweep's `Outcome`.
 */
export async function run_suite(plan, read, report) {
  const { pattern, folders, programs, has_models, is_scoped, simd, threads, packages } = plan;
  await torch.init({ simd, threads });
  start_onnx(packages && `${packages}/onnxruntime-web/dist/`, threads);
  if (threads > 1) let_pools_settle();
  if (plan.sweep_seconds) return play_sweep(plan, read, report);
  await start_tfjs(packages && `${packages}/@tensorflow/tfjs-backend-wasm/dist/`);
  const wanted = new RegExp(pattern, 'i');

  for (const [name, load] of Object.entries(has_models ? MODELS : {})) {
    if (wanted.test(`models: ${name}`))
      await report(await play({ name, ...(await load((path) => read(`models/${path}`))) }));
  }
  for (const [name, load] of Object.entries(has_models ? RECURRENT_PROGRAMS : {})) {
    if (wanted.test(`programs: ${name}`))
      await report(await play({ name, ...(await load((path) => read(`models/${path}`), read)) }));
  }
  for (const [name, own] of Object.entries(programs)) {
    if (wanted.test(`programs: ${name}`))
      await report(await play({ name, ...(await published_match(name, own, read)) }));
  }
  if (wanted.test('linear: Linear against the multiply-add limit')) {
    for (const rows of [16, 128])
      for (const scoped of [false, true]) await report(await time_against_limit(rows, scoped));
  }
  if (wanted.test('linear: int8 Linear')) await report(await play(await int8_match(read)));
  if (wanted.test('One small op')) for (const result of await time_small_op()) await report(result);
  for (const [name, folder] of Object.entries(folders)) {
    if (wanted.test(name)) await report(await play(await load_row(`rows/${folder}`, read, is_scoped)));
  }
}
