// Runs in Node or in a page, and reports memory. Wasm memory never shrinks, so its size is its peak.
import * as torch from 'torchlet';

import { WORKLOADS } from './growth.js';
import { SCENARIOS } from './scenarios.js';

export const ROUNDS = 10;

await torch.init();

/**
 * The memory after each tenth of a scenario.
 * @param script_bytes Collects garbage and measures JavaScript's heap. Since that hurries finalizers, it is called only
 * twice: halfway, and at the end.
 */
export async function soak(name, script_bytes) {
  const [steps, , set_up] = SCENARIOS[name];
  const run_step = set_up();
  const samples = [];
  for (let step = 1; step <= steps; step += 1) {
    const pending = run_step(step);
    if (pending) await pending;
    if (step % (steps / ROUNDS) !== 0) continue;
    samples.push({ ...torch.memory(), script_bytes: step % (steps / 2) === 0 ? await script_bytes() : null });
  }
  return samples;
}

/** How much wasm memory a workload adds at its peak. */
export function peak(name, scale) {
  const before = torch.memory().heap_bytes;
  const call = WORKLOADS[name](scale);
  for (let count = 0; count < 3; count += 1) call();
  return torch.memory().heap_bytes - before;
}
