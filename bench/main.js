// Times Torchlet beside ONNX Runtime Web and TensorFlow.js. `docs/performance.md` has the options and the method.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';

import { BUILD, build_package } from '../scripts/build.js';
import { ISOLATION, open_page } from '../scripts/browser.js';
import { find_chromium, HOW_TO_GET_CHROMIUM, NODE_FLAGS } from '../scripts/engines.js';
import { export_model, EXPORTS, fetch_minilm } from '../scripts/pytorch/exports.js';
import { pytorch_python } from '../scripts/pytorch/pythons.js';
import { ROOT, run } from '../scripts/run.js';
import { PUBLISHED_ROWS } from './published.js';
import { Ledger } from './sweep/ledger.js';

/**
 * @typedef {import('./suite.js').Result} Result
 * @typedef {import('./suite.js').Plan} Plan
 * @typedef {(plan: Plan, report: (result: any) => void) => Promise<void>} Engine
 */

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    engine: { type: 'string', multiple: true, default: ['node', 'chromium'] },
    simd: { type: 'string', default: 'relaxed' },
    threads: { type: 'string', default: '1' },
    models: { type: 'string', default: process.env.TORCHLET_MODELS ?? '' },
    scoped: { type: 'boolean', default: false },
    prepare: { type: 'boolean', default: false },
    prepared: { type: 'boolean', default: false },
    sweep: { type: 'string' },
    seconds: { type: 'string', default: '3600' },
    retime: { type: 'string', default: '0' },
  },
});
const pattern = positionals.join('|');
// These rows are slow, so a pattern must ask for them by their first word.
const cold_patterns = positionals.filter((own) => /^(start-up|memory)/i.test(own));
const has_cold_rows = !options.sweep && (positionals.length === 0 || cold_patterns.length > 0);
// A row of the sweep is over before V8 would think of optimising its kernels.
const OPTIMISE_AT_ONCE = '--no-liftoff';
const OUTPUT = join(BUILD, 'bench');
/** @type {Record<string, string>} */
const FOLDERS = {
  rows: join(OUTPUT, options.sweep ? `sweep-${options.sweep}` : 'rows'),
  exports: EXPORTS,
  ...(options.models ? { models: resolve(options.models) } : {}),
};

function prepare_programs() {
  const wanted = new RegExp(pattern, 'i');
  if (options.models && wanted.test('programs: g2p-en.pt2, 12 words')) {
    const paths = [join(FOLDERS.models, 'g2p-en', 'g2p-en.pt2'), join(FOLDERS.rows, 'g2p-en.onnx')];
    run(pytorch_python(), ['bench/g2p_encoder.py', ...paths]);
  }

  if (wanted.test('linear: int8 Linear')) run(pytorch_python(), ['bench/int8_linear.py', FOLDERS.rows]);

  /** @param {string} folder */
  const served = (folder) => `exports/${basename(folder)}`;
  const programs = Object.entries(PUBLISHED_ROWS)
    .filter(([name]) => wanted.test(`programs: ${name}`))
    .map(([name, { model, is_int8 }]) => {
      const onnx = is_int8 ? fetch_minilm('int8-onnx') : export_model(model, 'onnx');
      return [name, { pt2: served(export_model(model, 'pt2')), onnx: served(onnx) }];
    });
  writeFileSync(join(FOLDERS.rows, 'programs.json'), JSON.stringify(Object.fromEntries(programs)));
}

async function prepare() {
  await build_package({ keeps_names: !has_cold_rows });
  mkdirSync(FOLDERS.rows, { recursive: true });
  run(pytorch_python(), ['-B', 'bench/prepare.py', FOLDERS.rows, pattern, ...(options.sweep ? [options.sweep] : [])]);
  if (!options.sweep) prepare_programs();
  const { build } = await import('esbuild');
  const shared = { entryPoints: [join(ROOT, 'bench', 'suite.js')], bundle: true, external: ['torchlet'] };
  await build({ ...shared, format: 'esm', outfile: join(OUTPUT, 'node.js'), packages: 'external', platform: 'node' });
  await build({
    ...shared,
    format: 'esm',
    outfile: join(OUTPUT, 'browser.js'),
    alias: { 'onnxruntime-web': 'onnxruntime-web/wasm' },
  });
}

/** @param {number | undefined} microseconds */
const show = (microseconds) =>
  microseconds === undefined ? '' : microseconds.toFixed(microseconds < 10 ? 2 : microseconds < 100 ? 1 : 0);

/** @param {Result} result */
function print_row({ name, target, ours, onnx, tfjs, limit }) {
  const multiple = (onnx ?? tfjs ?? limit ?? NaN) / ours;
  const verdict = target === undefined ? '' : `${target}${multiple < target ? ', missed' : ''}`;
  console.log(`| ${name} | ${show(ours)} | ${show(onnx)} | ${show(tfjs)} | ${multiple.toFixed(2)} | ${verdict} |`);
}

/** @param {string} engine */
function print_heading(engine) {
  console.log(
    `\n${engine}, ${options.simd} SIMD, threads: ${options.threads}${options.sweep ? '' : ', microseconds a call'}\n`,
  );
  if (options.sweep) return;
  console.log('| Work | Torchlet | ORT | TF.js | Multiple | Target |\n| --- | --: | --: | --: | --: | --- |');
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
  const { run_suite } = await import(pathToFileURL(join(OUTPUT, 'node.js')).href);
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
      { ...plan, packages: '/packages', script: '/bench/browser.js' },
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
