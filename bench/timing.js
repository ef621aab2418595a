// Times several implementations of the same work, taking turns so that all see the same machine.

const THOROUGH = { warm_up_milliseconds: 250, batch_milliseconds: 25, rounds: 9 };

let settling_milliseconds = 0;

/** Pauses between turns from now on, since a pool's threads spin for a while after their last task. */
export function let_pools_settle() {
  settling_milliseconds = 60;
}

/**
 * @typedef {typeof THOROUGH} Pace
 * @typedef {ArrayLike<number | bigint>} Output
 *
 * @typedef {object} Contender
 * @property {() => Output | Promise<Output>} run One call, giving its output.
 * @property {() => unknown} [release]
 */

/**
 * Microseconds a call. Only an asynchronous contender pays for `await`.
 * @param {Contender} contender
 * @param {number} calls
 */
async function time_batch({ run }, calls) {
  const start = performance.now();
  for (let call = 0; call < calls; call += 1) {
    const output = run();
    if (output instanceof Promise) await output;
  }
  return ((performance.now() - start) * 1000) / calls;
}

/**
 * @param {Contender} contender
 * @param {Pace} pace
 */
async function warm_up(contender, { warm_up_milliseconds, batch_milliseconds }) {
  let calls = 1;
  for (const start = performance.now(); performance.now() - start < warm_up_milliseconds;) {
    const each = await time_batch(contender, calls);
    calls = Math.max(1, Math.min(4 * calls, Math.round((batch_milliseconds * 1000) / each)));
  }
  return calls;
}

/**
 * Each contender's best batch, in microseconds a call.
 * @param {Contender[]} contenders
 */
export async function time_interleaved(contenders, pace = THOROUGH) {
  const sizes = [];
  for (const contender of contenders) sizes.push(await warm_up(contender, pace));

  const best = contenders.map(() => Infinity);
  for (let round = 0; round < pace.rounds; round += 1) {
    for (const [index, contender] of contenders.entries()) {
      if (settling_milliseconds > 0) await new Promise((resolve) => setTimeout(resolve, settling_milliseconds));
      best[index] = Math.min(best[index], await time_batch(contender, sizes[index]));
    }
  }
  return best;
}
