import * as torch from 'torchlet';

import { read_inputs } from './inputs.js';
import { invent_inputs } from './invention.js';
import { measure } from './measure.js';
import { op_label } from './op_labels.js';
import { type Report, table } from './report.js';

export async function bench(model: string, input_files: string[], seconds: number): Promise<Report> {
  const program = await torch.export.load<unknown>(model);
  const description = await torch.export.describe(model);
  const { inputs, invented } = invent_inputs(description, await read_inputs(input_files, description.inputs));
  const { runs, latency, ops } = measure(() => program.forward(inputs), seconds, 'fine');

  const total = ops.reduce((sum, op) => sum + op.milliseconds, 0);
  const show = (milliseconds: number): string => `${milliseconds.toPrecision(3)} ms`;
  return {
    json: { ...torch.runtime(), runs, milliseconds: latency, ops, invented_inputs: invented },
    lines: [
      ...(invented.length > 0 ? [`Made up the inputs ${invented.join(', ')}`] : []),
      `Median ${show(latency.median)}, best ${show(latency.best)}, 95% within ${show(latency.p95)}`,
      `${runs} runs on ${torch.runtime().simd} SIMD`,
      '',
      ...table([
        ['Op', 'Calls', 'Time', 'Share'],
        ...ops.map((op) => [
          op_label(op.name),
          +op.calls.toFixed(1),
          show(op.milliseconds),
          `${((100 * op.milliseconds) / total).toFixed(1)}%`,
        ]),
      ]),
    ],
  };
}
