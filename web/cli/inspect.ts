import * as torch from 'torchlet';

import { ExitCode, type Report, show_shape, table } from './report.js';
import { dotted, find_tensors } from './tensors.js';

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
  const tensors = [...find_tensors(checkpoint)].map(([name, { dtype, shape }]) => ({ name, dtype, shape }));
  const elements = tensors.reduce((sum, { shape }) => sum + shape.reduce((product, size) => product * size, 1), 0);
  return {
    json: { kind: 'checkpoint', tensors, elements },
    lines: [
      `A checkpoint of ${tensors.length} tensors, with ${elements.toLocaleString('en')} elements`,
      ...table(tensors.map(({ name, dtype, shape }) => [name, dtype, show_shape(shape)])),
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
