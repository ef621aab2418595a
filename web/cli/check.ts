import type * as torch from 'torchlet';

import { input_names } from './inputs.js';
import { ExitCode, type Report, show_shape, table, UsageError } from './report.js';
import { outputs_of } from './run.js';
import { load_values, pick_named } from './tensors.js';

interface Comparison {
  /** The largest, by element. Infinite if the shapes differ, or only one side is NaN. */
  difference: number;
  /** The largest finite expected value. */
  scale: number;
}

function distance(got: number | bigint, wanted: number | bigint): number {
  // As numbers, large integers that differ would round to the same one.
  if (typeof got === 'bigint' && typeof wanted === 'bigint') return Math.abs(Number(got - wanted));
  const [first, second] = [Number(got), Number(wanted)];
  return first === second || Object.is(first, second) ? 0 : Math.abs(first - second) || Infinity;
}

function compare(actual: torch.Tensor, expected: torch.Tensor): Comparison {
  const [ours, theirs] = [actual.data(), expected.data()];
  const is_alike = String(actual.shape) === String(expected.shape) && ours.length === theirs.length;
  const comparison = { difference: is_alike ? 0 : Infinity, scale: 0 };
  for (let at = 0; is_alike && at < theirs.length; at += 1) {
    const size = Math.abs(Number(theirs[at]));
    if (Number.isFinite(size)) comparison.scale = Math.max(comparison.scale, size);
    comparison.difference = Math.max(comparison.difference, distance(ours[at]!, theirs[at]!));
  }
  return comparison;
}

export async function check(model: string, expected_file: string, tolerance: number): Promise<Report> {
  const file = await load_values(expected_file);
  const results = await outputs_of(model, (inputs) => pick_named(file, input_names(inputs), 'input'));

  const wanted = pick_named(file, [...results.keys()], 'output');
  const outputs = [...results].map(([name, actual]) => {
    const expected = wanted.get(name);
    if (!expected) throw new UsageError(`${expected_file} has no tensor '${name}'`);
    const { difference, scale } = compare(actual, expected);
    const is_float = actual.dtype === 'float32' || actual.dtype === 'complex64';
    const shapes = { shape: actual.shape, expected_shape: expected.shape };
    return { name, ...shapes, difference, scale, passed: difference <= (is_float ? tolerance * scale : 0) };
  });

  const passed = outputs.every((output) => output.passed);
  const largest_difference = Math.max(0, ...outputs.map((output) => output.difference));
  const rows = outputs.map(({ name, shape, expected_shape, difference, scale, passed: own }) => [
    name,
    String(shape) === String(expected_shape)
      ? `differs by ${difference.toPrecision(2)}, in values up to ${scale.toPrecision(3)}`
      : `has shape ${show_shape(shape)}, not ${show_shape(expected_shape)}`,
    own ? 'ok' : 'FAILED',
  ]);
  return {
    json: { passed, tolerance, largest_difference, outputs },
    lines: [
      ...table(rows),
      `${passed ? 'Passed' : 'Failed'}: the largest difference is ${largest_difference.toPrecision(2)}`,
    ],
    code: passed ? ExitCode.success : ExitCode.negative,
  };
}
