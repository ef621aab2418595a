// Times a function, as a whole and by op. The demo runs this in a browser too.
import * as torch from 'torchlet';

const LEAST_RUNS = 5;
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
