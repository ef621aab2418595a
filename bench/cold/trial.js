// Runs in a new process or page: imports one library, loads one model as a user would, and runs it.

/**
 * @typedef {{ dtype: string, shape: number[], values: number[] }} Input
 * @typedef {{ file: string, inputs: Input[] }} Part One file of a model, by path or URL.
 * @typedef {{ simd: 'relaxed' | 'plain', packages?: string }} Settings
 * @typedef {{ script: string, parts: Part[], settings: Settings }} Trial `script` exports a `Side` as `open`.
 * @typedef {(parts: { file: string, inputs: import('../rows.js').Data[] }[], settings: Settings) =>
 *   Promise<import('../timing.js').Contender['run']>} Side
 * @typedef {{ milliseconds: number, output: number[] }} Outcome To the first result, and that result's start.
 */

/**
 * It refers to nothing outside itself, since it is sent as text.
 * @param {Trial} trial
 * @returns {Promise<Outcome>}
 */
export async function run_trial({ script, parts, settings }) {
  const [LATER_CALLS, COMPARED_VALUES] = [2, 100];
  /** @param {Input} input */
  const typed = ({ dtype, shape, values }) => ({
    dtype,
    shape,
    values: dtype === 'int64' ? BigInt64Array.from(values, BigInt) : Float32Array.from(values),
  });
  const typed_parts = parts.map(({ file, inputs }) => ({ file, inputs: inputs.map(typed) }));

  const start = performance.now();
  const run = await (await import(script)).open(typed_parts, settings);
  const output = await run();
  const milliseconds = performance.now() - start;

  for (let call = 0; call < LATER_CALLS; call += 1) await run();
  return { milliseconds, output: Array.from(output.slice(0, COMPARED_VALUES), Number) };
}
