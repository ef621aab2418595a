// The rows of `npm run bench` that need a new process for each trial: the time to a first result, and peak memory.
import { join, resolve } from 'node:path';

import * as torch from 'torchlet';

import { BUILD } from '../../scripts/build.js';
import { find_chromium } from '../../scripts/engines.js';
import { EXPORTS } from '../../scripts/pytorch/exports.js';
import { ROOT } from '../../scripts/run.js';
import { check_agreement } from '../agreement.js';
import { bundle_for_engines } from '../bundle.js';
import { print_cells, print_titles, verdict_cells } from '../table.js';
import { CAN_READ_MEMORY, ENGINES } from './engines.js';
import { PUBLISHED_MODELS, SILERO_MODELS, STREAMING_MODELS } from './models.js';

/**
 * @typedef {import('./engines.js').Outcome} Outcome
 * @typedef {{ target: number, rounds: number, read: (outcome: Outcome) => number }} Measure
 */

/** @type {{ pattern: string, engine: string[], simd: 'relaxed' | 'plain', models: string }} */
const { pattern, engine: engines, simd, models } = JSON.parse(process.argv[2]);
const OUTPUT = join(BUILD, 'bench', 'cold');
const FOLDERS = { bench: OUTPUT, exports: EXPORTS, models: resolve(models), packages: join(ROOT, 'node_modules') };
const SIDES = /** @type {const} */ (['ours', 'onnx']);

/** @type {Measure} */
const START_UP = { target: 5, rounds: 5, read: ({ milliseconds }) => milliseconds };
/** @type {Measure} */
const MEMORY = { target: 1, rounds: 1, read: ({ peak_bytes }) => peak_bytes / 1e6 };

/** @type {(label: string, measure: Measure, models: Record<string, import('./models.js').Model>) => Row[]} */
const rows_of = (label, measure, own) =>
  Object.entries(own).map(([name, model]) => ({ name: label.replace('{}', name), measure, model }));

/** @typedef {{ name: string, measure: Measure, model: import('./models.js').Model }} Row */
const ROWS = [
  ...rows_of('Start-up: {}, ms', START_UP, models ? SILERO_MODELS : {}),
  ...rows_of('Memory: {}, MB', MEMORY, models && CAN_READ_MEMORY ? STREAMING_MODELS : {}),
  ...rows_of('Memory: {}, MB', MEMORY, CAN_READ_MEMORY ? PUBLISHED_MODELS : {}),
];

/**
 * Each side's best round. They take turns, so that both see the same machine.
 * @param {Row} row
 * @param {import('./engines.js').Engine} engine
 */
async function play({ name, measure, model }, engine) {
  const parts = await model(FOLDERS.models);
  const best = { ours: Infinity, onnx: Infinity };
  for (let round = 0; round < measure.rounds; round += 1) {
    const contenders = [];
    for (const side of SIDES) {
      const outcome = await engine.run({ script: `${side}.js`, parts: parts[side], settings: { simd } });
      best[side] = Math.min(best[side], measure.read(outcome));
      contenders.push({ run: () => outcome.output });
    }
    if (parts.onnx.length === 1) await check_agreement(name, contenders);
  }
  return best;
}

await torch.init();
await bundle_for_engines(OUTPUT, {
  entryPoints: SIDES.map((side) => join(ROOT, 'bench', 'cold', `${side}.js`)),
  minify: true,
});
for (const kind of engines.filter((name) => name === 'node' || find_chromium())) {
  const engine = await ENGINES[kind](FOLDERS);
  console.log(`\n${kind === 'node' ? `Node ${process.versions.node}` : 'Chromium'}, a new process for each trial\n`);
  print_titles(['Work', 'Torchlet', 'ORT', 'Multiple', 'Target'], ['Work', 'Target']);
  for (const row of ROWS.filter(({ name }) => new RegExp(pattern, 'i').test(name))) {
    const { ours, onnx } = await play(row, engine);
    print_cells(row.name, ours.toFixed(1), onnx.toFixed(1), ...verdict_cells(onnx / ours, row.measure.target));
  }
  await engine.close?.();
}
