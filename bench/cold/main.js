// The rows of `npm run bench` that need a new process for each trial: the time to a first result, and peak memory.
import { join, resolve } from 'node:path';

import { build } from 'esbuild';
import * as torch from 'torchlet';

import { BUILD } from '../../scripts/build.js';
import { find_chromium } from '../../scripts/engines.js';
import { EXPORTS } from '../../scripts/pytorch/exports.js';
import { ROOT } from '../../scripts/run.js';
import { check_agreement } from '../timing.js';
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

async function bundle_sides() {
  const entryPoints = SIDES.map((side) => join(ROOT, 'bench', 'cold', `${side}.js`));
  const shared = { entryPoints, bundle: true, minify: true };
  await build({ ...shared, format: 'esm', outdir: join(OUTPUT, 'node'), packages: 'external', platform: 'node' });
  // As in an app, each library's JavaScript is bundled with the code that uses it.
  const alias = { 'onnxruntime-web': 'onnxruntime-web/wasm' };
  await build({ ...shared, format: 'esm', outdir: join(OUTPUT, 'browser'), alias });
}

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
await bundle_sides();
for (const kind of engines.filter((name) => name === 'node' || find_chromium())) {
  const engine = await ENGINES[kind](FOLDERS);
  console.log(`\n${kind === 'node' ? `Node ${process.versions.node}` : 'Chromium'}, a new process for each trial\n`);
  console.log('| Work | Torchlet | ORT | Multiple | Target |\n| --- | --: | --: | --: | --- |');
  for (const row of ROWS.filter(({ name }) => new RegExp(pattern, 'i').test(name))) {
    const { ours, onnx } = await play(row, engine);
    const verdict = `${row.measure.target}${onnx / ours < row.measure.target ? ', missed' : ''}`;
    console.log(`| ${row.name} | ${ours.toFixed(1)} | ${onnx.toFixed(1)} | ${(onnx / ours).toFixed(2)} | ${verdict} |`);
  }
  await engine.close?.();
}
