// Times Torchlet beside ONNX Runtime Web and TensorFlow.js. `docs/performance.md` has the options and the method.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';

import { ISOLATION, open_page } from '../scripts/browser.js';
import { find_chromium, HOW_TO_GET_CHROMIUM, NODE_FLAGS } from '../scripts/engines.js';
import { ROOT, run } from '../scripts/run.js';
import { cold_patterns, FOLDERS, has_cold_rows, options, OUTPUT, pattern } from './options.js';
import { prepare } from './prepare.js';
import { Ledger } from './sweep/ledger.js';
import { print_cells, print_titles, verdict_cells } from './table.js';

/**
 * @typedef {import('./suite.js').Result} Result
 * @typedef {import('./suite.js').Plan} Plan
 * @typedef {(plan: Plan, report: (result: any) => void) => Promise<void>} Engine
 */

// A row of the sweep is over before V8 would think of optimising its kernels.
const OPTIMISE_AT_ONCE = '--no-liftoff';

/** @param {number | undefined} microseconds */
const show = (microseconds) =>
  microseconds === undefined ? '' : microseconds.toFixed(microseconds < 10 ? 2 : microseconds < 100 ? 1 : 0);

/** @param {Result} result */
function print_row({ name, target, ours, onnx, tfjs, limit }) {
  const multiple = (onnx ?? tfjs ?? limit ?? NaN) / ours;
  print_cells(name, ...[ours, onnx, tfjs].map(show), ...verdict_cells(multiple, target));
}

/** @param {string} engine */
function print_heading(engine) {
  console.log(
    `\n${engine}, ${options.simd} SIMD, threads: ${options.threads}${options.sweep ? '' : ', microseconds a call'}\n`,
  );
  if (!options.sweep) print_titles(['Work', 'Torchlet', 'ORT', 'TF.js', 'Multiple', 'Target'], ['Work', 'Target']);
}

/** @returns {Plan} */
const make_plan = () => ({
  pattern,
  folders: JSON.parse(readFileSync(join(FOLDERS.rows, 'rows.json'), 'utf8')),
  is_scoped: options.scoped,
  programs: options.sweep ? {} : JSON.parse(readFileSync(join(FOLDERS.rows, 'programs.json'), 'utf8')),
  has_models: 'models' in FOLDERS,
  simd: options.simd === 'plain' ? 'plain' : 'relaxed',
  threads: Number(options.threads),
});

/** @type {Engine} */
async function run_in_node(plan, report) {
  print_heading(`Node ${process.versions.node}`);
  const { run_suite } = await import(pathToFileURL(join(OUTPUT, 'node', 'suite.js')).href);
  /** @param {string} path */
  const read = (path) => readFile(path.replace(/^\w+/, (folder) => FOLDERS[folder]));
  await run_suite(plan, read, report);
}

/** @type {Engine} */
async function run_in_chromium(plan, report) {
  if (!find_chromium()) return console.log(`\nSkipped Chromium. ${HOW_TO_GET_CHROMIUM}`);
  const folders = { ...FOLDERS, bench: OUTPUT, packages: join(ROOT, 'node_modules') };
  // An isolated page has threads, and a clock fine enough for the sweep's short batches.
  const headers = plan.threads > 1 || options.sweep ? ISOLATION : {};
  const { page, version, close } = await open_page(
    folders,
    headers,
    options.sweep ? [`--js-flags=${OPTIMISE_AT_ONCE}`] : [],
  );
  try {
    print_heading(`Chromium ${version}`);
    await page.exposeFunction('report', report);
    await page.evaluate(
      async ({ script, ...own_plan }) => {
        const { run_suite } = await import(script);
        /** @param {string} path */
        const read = async (path) => new Uint8Array(await (await fetch(`/${path}`)).arrayBuffer());
        await run_suite(own_plan, read, Reflect.get(globalThis, 'report'));
      },
      { ...plan, packages: '/packages', script: '/bench/browser/suite.js' },
    );
  } finally {
    await close();
  }
}

/**
 * Times the sweep's rows that have no outcome yet, and sums up all that have.
 * @param {string} name
 * @param {Engine} engine
 */
async function run_sweep(name, engine) {
  const plan = make_plan();
  const file = `${name}-${options.simd}${options.scoped ? '-scoped' : ''}.json`;
  const ledger = new Ledger(join(FOLDERS.rows, file));
  const labels = Object.keys(plan.folders).filter((label) => new RegExp(pattern, 'i').test(label));
  ledger.forget(labels, Number(options.retime));

  setFlagsFromString(OPTIMISE_AT_ONCE);
  const left = labels.filter((label) => !ledger.has(label));
  const folders = Object.fromEntries(left.map((label) => [label, plan.folders[label]]));
  await engine({ ...plan, folders, sweep_seconds: Number(options.seconds) }, (outcome) => ledger.record(outcome));
  if (ledger.print(labels) > 0) process.exitCode = 1;
}

if (!NODE_FLAGS.every((flag) => process.execArgv.includes(flag))) {
  process.exit(spawnSync(process.execPath, [...NODE_FLAGS, ...process.argv.slice(1)], { stdio: 'inherit' }).status);
}
if (!options.prepared) await prepare();
if (!options.prepare) {
  if (!options.models && !options.sweep) console.log('Leaving out the real models: name their folder with --models.');
  for (const [name, engine] of Object.entries({ node: run_in_node, chromium: run_in_chromium })) {
    if (options.engine.includes(name)) await (options.sweep ? run_sweep(name, engine) : engine(make_plan(), print_row));
  }
  if (has_cold_rows) {
    const settings = JSON.stringify({ ...options, pattern: cold_patterns.join('|') });
    run(process.execPath, [...NODE_FLAGS, 'bench/cold/main.js', settings]);
  }
}
