// The commands that run a program once.
import { writeFile } from 'node:fs/promises';

import * as torch from 'torchlet';

import { ExitCode, type Report, show_shape, table, UsageError } from './report.js';
import { find_tensors, type Leaves, look_up, nest_inputs, read_inputs } from './tensors.js';

async function outputs_of(
  model: string,
  gather: (inputs: torch.export.ValueDescription[]) => Leaves | Promise<Leaves>,
): Promise<Leaves> {
  const program = await torch.export.load<unknown>(model);
  const { inputs } = await torch.export.describe(model);
  return find_tensors(program.forward(nest_inputs(inputs, await gather(inputs))), 'output');
}

export async function run(model: string, input_files: string[], output_file: string | undefined): Promise<Report> {
  const outputs = await outputs_of(model, (inputs) => read_inputs(input_files, inputs));
  if (output_file !== undefined) await writeFile(output_file, torch.save(Object.fromEntries(outputs)));

  const described = [...outputs].map(([name, { dtype, shape }]) => ({ name, dtype, shape }));
  const lines =
    output_file === undefined
      ? [...outputs].flatMap(([name, tensor]) => `${name} = ${tensor.toString()}`.split('\n'))
      : [`Wrote ${output_file}`, ...table(described.map(({ name, dtype, shape }) => [name, dtype, show_shape(shape)]))];
  return { json: { outputs: described, file: output_file ?? null }, lines };
}

interface Comparison {
  /** The largest, by element. Infinite if the shapes differ, or only one side is NaN. */
  difference: number;
  /** The largest finite expected value. */
  scale: number;
}

function compare(actual: torch.Tensor, expected: torch.Tensor): Comparison {
  const [ours, theirs] = [actual.data(), expected.data()];
  const is_alike = String(actual.shape) === String(expected.shape) && ours.length === theirs.length;
  const comparison = { difference: is_alike ? 0 : Infinity, scale: 0 };
  for (let at = 0; is_alike && at < theirs.length; at += 1) {
    const [got, wanted] = [Number(ours[at]), Number(theirs[at])];
    if (Number.isFinite(wanted)) comparison.scale = Math.max(comparison.scale, Math.abs(wanted));
    if (got === wanted || Object.is(got, wanted)) continue;
    comparison.difference = Math.max(comparison.difference, Math.abs(got - wanted) || Infinity);
  }
  return comparison;
}

export async function check(model: string, expected_file: string, tolerance: number): Promise<Report> {
  const file = find_tensors(await torch.load<unknown>(expected_file));
  const outputs = [...(await outputs_of(model, () => file))].map(([name, actual], position) => {
    const expected = look_up(file, name, 'output', position);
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
