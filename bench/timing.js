// Times several implementations of the same work, taking turns so that all see the same machine.

const WARM_UP_MILLISECONDS = 250;
const BATCH_MILLISECONDS = 25;
const ROUNDS = 9;

/**
 * @typedef {object} Contender
 * @property {() => ArrayLike<number | bigint> | Promise<ArrayLike<number | bigint>>} run One call, giving its output.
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

/** @param {Contender} contender */
async function warm_up(contender) {
  let calls = 1;
  for (const start = performance.now(); performance.now() - start < WARM_UP_MILLISECONDS;) {
    const each = await time_batch(contender, calls);
    calls = Math.max(1, Math.min(4 * calls, Math.round((BATCH_MILLISECONDS * 1000) / each)));
  }
  return calls;
}

/**
 * Each contender's best batch, in microseconds a call.
 * @param {Contender[]} contenders
 */
export async function time_interleaved(contenders) {
  const sizes = [];
  for (const contender of contenders) sizes.push(await warm_up(contender));

  const best = contenders.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [index, contender] of contenders.entries()) {
      best[index] = Math.min(best[index], await time_batch(contender, sizes[index]));
    }
  }
  return best;
}

/**
 * Throws unless the first calls of all contenders agree, to a thousandth of the largest value.
 * @param {string} name
 * @param {Contender[]} contenders
 */
export async function check_agreement(name, contenders) {
  for (let call = 0; call < 3; call += 1) {
    const outputs = [];
    for (const { run } of contenders) outputs.push(Array.from(await run(), Number));
    const [ours, ...others] = outputs;
    const limit = 1e-3 * ours.reduce((largest, value) => Math.max(largest, Math.abs(value) || 0), 1e-3);
    for (const other of others) {
      const at = ours.findIndex((value, index) => value !== other[index] && !(Math.abs(value - other[index]) <= limit));
      if (at >= 0 || other.length !== ours.length)
        throw new Error(`${name}: outputs differ: ${ours[at]} and ${other[at]}`);
    }
  }
}
