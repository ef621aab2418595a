import * as torch from '../index.js';
import { type Report, show_shape, table, UsageError } from './report.js';
import { dotted, nest_inputs, read_inputs } from './tensors.js';

const LEAST_RUNS = 5;
/** For a dynamic size, as far as its range allows. */
const USUAL_SIZE = 16;

/** Random floats, or ones: a valid id in any table, and a mask that hides nothing. */
function invent(input: torch.export.ValueDescription, { ranges }: torch.export.ProgramDescription): torch.Tensor {
  const shape = input.shape!.map((size) => {
    if (typeof size === 'number') return size;
    if (!Object.hasOwn(ranges, size))
      throw new UsageError(`give '${dotted(input.name)}' with --input: its size is ${size}`);
    const [least, most] = ranges[size]!;
    return Math.max(least ?? 0, Math.min(most ?? Infinity, USUAL_SIZE));
  });
  return input.dtype === 'float32' ? torch.randn(shape) : torch.ones(shape, { dtype: input.dtype as torch.DType });
}

/** Each call's milliseconds, sorted. */
function time_for(milliseconds: number, call: () => void): number[] {
  const times = [];
  for (const end = performance.now() + milliseconds; times.length < LEAST_RUNS || performance.now() < end;) {
    const start = performance.now();
    call();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b);
}

export async function bench(model: string, input_files: string[], seconds: number): Promise<Report> {
  const program = await torch.export.load<unknown>(model);
  const description = await torch.export.describe(model);
  const invented: string[] = [];
  const named = nest_inputs(description.inputs, await read_inputs(input_files, description.inputs), (input) => {
    const tensor = invent(input, description);
    invented.push(`${dotted(input.name)} ${show_shape(tensor.shape)}`);
    return tensor;
  });
  const call = (): void => torch.scope(() => void program.forward(named));

  time_for(seconds * 250, call);
  const times = time_for(seconds * 500, call);
  const { result, ops } = torch.profile(() => time_for(seconds * 250, call));
  const each = ops.map((op) => ({
    ...op,
    calls: op.calls / result.length,
    milliseconds: op.milliseconds / result.length,
  }));
  const total = each.reduce((sum, op) => sum + op.milliseconds, 0);

  const quantile = (share: number): number => times[Math.floor(share * (times.length - 1))]!;
  const latency = { best: quantile(0), median: quantile(0.5), p95: quantile(0.95) };
  const show = (milliseconds: number): string => `${milliseconds.toPrecision(3)} ms`;
  return {
    json: { ...torch.runtime(), runs: times.length, milliseconds: latency, ops: each, invented_inputs: invented },
    lines: [
      ...(invented.length > 0 ? [`Made up the inputs ${invented.join(', ')}`] : []),
      `Median ${show(latency.median)}, best ${show(latency.best)}, 95% within ${show(latency.p95)}`,
      `${times.length} runs on ${torch.runtime().simd} SIMD`,
      '',
      ...table([
        ['Op', 'Calls', 'Time', 'Share'],
        ...each.map((op) => [
          op.name,
          +op.calls.toFixed(1),
          show(op.milliseconds),
          `${((100 * op.milliseconds) / total).toFixed(1)}%`,
        ]),
      ]),
    ],
  };
}
