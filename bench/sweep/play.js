// Checks and times the sweep's rows, in whichever engine loads it.
import { find_difference } from '../agreement.js';
import { load_row } from '../rows.js';
import { time_interleaved } from '../timing.js';

/**
 * @typedef {object} Outcome
 * @property {string} label The family and the call.
 * @property {[eager: number, program: number, onnx: number]} [times] In microseconds.
 * @property {string} [fault] How Torchlet failed.
 * @property {string} [remark] How ONNX Runtime failed.
 */

const GLANCE = { warm_up_milliseconds: 3, batch_milliseconds: 1.5, rounds: 4 };
const SECOND_LOOK = { warm_up_milliseconds: 5, batch_milliseconds: 3, rounds: 7 };
const CLOSE_MULTIPLE = 1.1;

/**
 * @param {import('../rows.js').RowMatch} match
 * @returns {Promise<Omit<Outcome, 'label'>>}
 */
async function play({ ours, program = ours, onnx: [peer], pytorch }) {
  const contenders = [ours, program, peer];
  const expected = await pytorch.run();
  const differences = [];
  for (const { run } of contenders) differences.push(find_difference(await run(), expected));
  const [fault, remark] = [differences[0] ?? differences[1], differences[2]].map(
    (difference) => difference && `differs from PyTorch: ${difference}`,
  );

  let times = await time_interleaved(contenders, GLANCE);
  if (times[2] < CLOSE_MULTIPLE * Math.max(times[0], times[1])) times = await time_interleaved(contenders, SECOND_LOOK);
  for (const { release } of contenders) await release?.();
  return { times: [times[0], times[1], times[2]], fault, remark };
}

/**
 * @param {import('../suite.js').Plan} plan
 * @param {(path: string) => Promise<Uint8Array>} read
 * @param {(outcome: Outcome) => unknown} report
 */
export async function play_sweep({ folders, is_scoped, sweep_seconds = 0 }, read, report) {
  const end = performance.now() + 1000 * sweep_seconds;
  for (const [label, folder] of Object.entries(folders)) {
    if (performance.now() > end) return;
    try {
      await report({ label, ...(await play(await load_row(`rows/${folder}`, read, is_scoped))) });
    } catch (error) {
      const message = String(error);
      await report({ label, [/ERROR_CODE/.test(message) ? 'remark' : 'fault']: message });
    }
  }
}
