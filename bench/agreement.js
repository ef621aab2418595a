// Checks that contenders compute the same thing, before they are timed.

/**
 * @typedef {import('./timing.js').Contender} Contender
 * @typedef {import('./timing.js').Output} Output
 */

/** As a share of the largest value, or of `LEAST_SCALE` if that is more. */
const TOLERANCE = 1e-3;
const LEAST_SCALE = 1e-3;
const LEAST_COSINE = 0.97;
/** More than one, so that carried state counts too. */
const COMPARED_CALLS = 3;

/**
 * Describes the first place where two outputs differ, if there is one.
 * @param {Output} ours
 * @param {Output} other
 */
export function find_difference(ours, other) {
  if (other.length !== ours.length) return `${ours.length} and ${other.length} elements`;
  let largest = LEAST_SCALE;
  for (let at = 0; at < ours.length; at += 1) largest = Math.max(largest, Math.abs(Number(ours[at])) || 0);
  for (let at = 0; at < ours.length; at += 1) {
    if (ours[at] !== other[at] && !(Math.abs(Number(ours[at]) - Number(other[at])) <= TOLERANCE * largest))
      return `${ours[at]} and ${other[at]} at ${at}`;
  }
}

/**
 * The same for int8, which each side rounds in its own way.
 * @param {Output} ours
 * @param {Output} other
 */
export function find_angle(ours, other) {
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
  for (let call = 0; call < COMPARED_CALLS; call += 1) {
    const output = await ours.run();
    for (const { run } of others) {
      const difference = compare(output, await run());
      if (difference) throw new Error(`${name}: outputs differ: ${difference}`);
    }
  }
}
