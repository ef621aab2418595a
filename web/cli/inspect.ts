import * as torch from 'torchlet';

import { dotted } from './inputs.js';
import { ExitCode, type Report, show_shape, table, tensor_table } from './report.js';
import { count_elements, describe_tensors, find_tensors } from './tensors.js';

function report_program(program: torch.export.ProgramDescription): Report {
  const values = (list: torch.export.ValueDescription[]): string[] =>
    table(
      list.map(({ name, dtype, shape, value }) => [
        dotted(name),
        dtype ?? '',
        shape ? show_shape(shape) : String(value),
      ]),
    );
  const ranges = Object.entries(program.ranges).map(([name, [least, most]]) => [
    name,
    `${least ?? 'any'} to ${most ?? 'any'}`,
  ]);
  const ops = Object.entries(program.ops).sort((a, b) => b[1] - a[1]);
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? ['', title, ...lines] : []);
  return {
    json: { kind: 'program', ...program },
    lines: [
      `A program from PyTorch ${program.torch_version}, schema ${program.schema}`,
      ...section('Inputs', values(program.inputs)),
      ...section('Outputs', values(program.outputs)),
      ...section('Dynamic sizes', table(ranges)),
      ...section('Ops', table(ops)),
      ...section('Unsupported', table(program.unsupported.map((item) => [item]))),
    ],
    code: program.unsupported.length > 0 ? ExitCode.negative : ExitCode.success,
  };
}

function report_checkpoint(checkpoint: unknown): Report {
  const found = find_tensors(checkpoint);
  const [tensors, elements] = [describe_tensors(found), count_elements(found)];
  return {
    json: { kind: 'checkpoint', tensors, elements },
    lines: [
      `A checkpoint of ${tensors.length} tensors, with ${elements.toLocaleString('en')} elements`,
      ...tensor_table(tensors),
    ],
  };
}

/** Loads a checkpoint, or describes a program, whichever the file is. */
export async function load_or_describe(
  source: torch.Source,
): Promise<{ checkpoint?: unknown; description?: torch.export.ProgramDescription }> {
  try {
    return { checkpoint: await torch.load<unknown>(source) };
  } catch (error) {
    if (!String(error).endsWith('use torch.export.load')) throw error;
    return { description: await torch.export.describe(source) };
  }
}

export async function inspect(file: string): Promise<Report> {
  const { checkpoint, description } = await load_or_describe(file);
  return description ? report_program(description) : report_checkpoint(checkpoint);
}
