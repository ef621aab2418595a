import { writeFile } from 'node:fs/promises';

import * as torch from 'torchlet';

import { dotted, type Input, may_vary, nest_inputs, read_inputs } from './inputs.js';
import { type Report, tensor_table, UsageError } from './report.js';
import { describe_tensors, find_values, type Leaves } from './tensors.js';

const OTHER_FORMATS = /\.(npy|npz|pt|pth|json)$/i;

/** Runs a program once. What was fixed at export is left out of its outputs. */
export async function outputs_of(
  model: string,
  gather: (inputs: Input[]) => Leaves | Promise<Leaves>,
): Promise<Leaves> {
  const program = await torch.export.load<unknown>(model);
  const { inputs, outputs } = await torch.export.describe(model);
  const results = find_values(program.forward(nest_inputs(inputs, await gather(inputs))), 'output');
  for (const output of outputs) if (!may_vary(output)) results.delete(dotted(output.name));
  return results;
}

export async function run(model: string, input_files: string[], output_file: string | undefined): Promise<Report> {
  if (OTHER_FORMATS.test(output_file ?? '')) throw new UsageError(`--output writes safetensors, got '${output_file}'`);
  const outputs = await outputs_of(model, (inputs) => read_inputs(input_files, inputs));
  if (output_file !== undefined) await writeFile(output_file, torch.save(Object.fromEntries(outputs)));

  const described = describe_tensors(outputs);
  const lines =
    output_file === undefined
      ? [...outputs].flatMap(([name, tensor]) => `${name} = ${tensor.toString()}`.split('\n'))
      : [`Wrote ${output_file}`, ...tensor_table(described)];
  return { json: { outputs: described, file: output_file ?? null }, lines };
}
