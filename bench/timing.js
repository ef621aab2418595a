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

/**
 * Describes the first place where two outputs differ by over a thousandth of the largest value, if there is one.
 * @param {Output} ours
 * @param {Output} other
 */
export function find_difference(ours, other) {
  if (other.length !== ours.length) return `${ours.length} and ${other.length} elements`;
  let largest = 1e-3;
  for (let at = 0; at < ours.length; at += 1) largest = Math.max(largest, Math.abs(Number(ours[at])) || 0);
  for (let at = 0; at < ours.length; at += 1) {
    if (ours[at] !== other[at] && !(Math.abs(Number(ours[at]) - Number(other[at])) <= 1e-3 * largest))
      return `${ours[at]} and ${other[at]} at ${at}`;
  }
}

/**
 * The same for int8, which each side rounds in its own way.
 * @param {Output} ours
 * @param {Output} other
 */
export function find_angle(ours, other) {
  const LEAST_COSINE = 0.97;
  /** @type {(left: Output, right: Output) => number} */
  const dot = (left, right) =>
    Array.from(left).reduce((/** @type {number} */ sum, value, at) => sum + Number(value) * Number(right[at]), 0);
  const cosine = dot(ours, other) / Math.sqrt(dot(ours, ours) * dot(other, other));
  return cosine >= LEAST_COSINE ? undefined : `a cosine of ${cosine}`;
}

/**
 * Throws unless the first calls of all contenders agree.
 * @param {string} name
 * @param {Contender[]} contenders
 */
export async function check_agreement(name, [ours, ...others], compare = find_difference) {
  for (let call = 0; call < 3; call += 1) {
    const output = await ours.run();
    for (const { run } of others) {
      const difference = compare(output, await run());
      if (difference) throw new Error(`${name}: outputs differ: ${difference}`);
    }
  }
}
