// `npm run bench:growth`: how much longer ten times the work takes, on the package as it was last built.
// Arguments are patterns for the names of the rows.
import * as torch from 'torchlet';

import { time_interleaved } from '../../bench/timing.js';
import { WORKLOADS } from './growth.js';

const PACE = { warm_up_milliseconds: 60, batch_milliseconds: 10, rounds: 4 };

await torch.init();
const pattern = new RegExp(process.argv.slice(2).join('|'));
for (const [name, prepare] of Object.entries(WORKLOADS).filter(([own]) => pattern.test(own))) {
  const [usual, large] = await time_interleaved([{ run: prepare(1) }, { run: prepare(10) }], PACE);
  console.log(
    `${name.padEnd(48)} ${(usual / 1000).toFixed(2).padStart(7)} ms, then ${(large / usual).toFixed(1)} times that`,
  );
}
