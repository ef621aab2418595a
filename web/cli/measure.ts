// Makes up a program's inputs and times it. The demo runs this in a browser too.
import * as torch from 'torchlet';

import { show_shape, UsageError } from './report.js';
import { dotted, type Leaves, nest_inputs } from './tensors.js';

type Description = torch.export.ProgramDescription;
/** A value for each symbol in a program's sizes. */
type Sizes = Record<string, number>;

const LEAST_RUNS = 5;
const USUAL_SIZE = 16;
/** In milliseconds, for each kind of clock. */
const SHORTEST_BATCH = { fine: 0, coarse: 3 };

export interface Measurement {
  runs: number;
  /** In milliseconds. */
  latency: { best: number; median: number; p95: number };
  /** For one call, the slowest first. */
  ops: torch.OpTime[];
}

/** Each batch's milliseconds a call, sorted. A batch grows until it is long enough for the clock. */
function time_for(seconds: number, forward: () => unknown, shortest = 0): { times: number[]; runs: number } {
  const times = [];
  let [batch, runs] = [1, 0];
  for (const end = performance.now() + 1000 * seconds; times.length < LEAST_RUNS || performance.now() < end;) {
    const start = performance.now();
    for (let call = 0; call < batch; call += 1) torch.scope(() => void forward());
    const elapsed = performance.now() - start;
    runs += batch;
    if (elapsed < shortest) batch *= 2;
    else times.push(elapsed / batch);
  }
  return { times: times.sort((a, b) => a - b), runs };
}

/** With a coarse clock, such as a browser's, quick calls are timed several at a time. */
export function measure(forward: () => unknown, seconds: number, clock: keyof typeof SHORTEST_BATCH): Measurement {
  time_for(seconds / 4, forward);
  const { times, runs } = time_for(seconds / 2, forward, SHORTEST_BATCH[clock]);
  const { result, ops } = torch.profile(() => time_for(seconds / 4, forward));

  const quantile = (share: number): number => times[Math.floor(share * (times.length - 1))]!;
  return {
    runs,
    latency: { best: quantile(0), median: quantile(0.5), p95: quantile(0.95) },
    ops: ops.map((op) => ({ ...op, calls: op.calls / result.runs, milliseconds: op.milliseconds / result.runs })),
  };
}

/** The usual size for each symbol, as far as its range allows. */
export function usual_sizes({ ranges }: Description): Sizes {
  const within = ([least, most]: (number | null)[]): number =>
    Math.max(least ?? 0, Math.min(most ?? Infinity, USUAL_SIZE));
  return Object.fromEntries(Object.entries(ranges).map(([symbol, range]) => [symbol, within(range)]));
}

/** PyTorch derives an input's size only as in `(2 * s0) + 1`. */
function evaluate(size: number | string, sizes: Sizes): number {
  const value_of = (factor: string): number => (Object.hasOwn(sizes, factor) ? sizes[factor]! : Number(factor));
  const terms = String(size).replaceAll(/[()]/g, '').replaceAll(' - ', ' + -1 * ').split(' + ');
  const products = terms.map((term) => term.split(' * ').reduce((product, factor) => product * value_of(factor), 1));
  const total = products.reduce((sum, product) => sum + product);
  if (Number.isNaN(total)) throw new UsageError(`no input can be made up for the size ${size}`);
  return total;
}

/** The program's arguments by name, with a list of those that were not given. */
export function invent_inputs(
  description: Description,
  given: Leaves,
  sizes = usual_sizes(description),
): { inputs: object; invented: string[] } {
  const invented: string[] = [];
  const inputs = nest_inputs(description.inputs, given, ({ name, dtype, shape, value }) => {
    const own = shape?.map((size) => evaluate(size, sizes));
    invented.push(`${dotted(name)} ${show_shape(own ?? [])}`);
    if (!own) return torch.tensor(evaluate(String(value), sizes), { dtype: 'int64' });
    // A one is a valid id in any table, and a mask of them hides nothing.
    return dtype === 'float32' ? torch.randn(own) : torch.ones(own, { dtype: dtype as torch.DType });
  });
  return { inputs, invented };
}
