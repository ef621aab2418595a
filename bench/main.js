// Times Torchlet beside ONNX Runtime Web and TensorFlow.js. `docs/performance.md` has the options and the method.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

import { BUILD, build_package } from '../scripts/build.js';
import { open_page } from '../scripts/browser.js';
import { find_chromium, HOW_TO_GET_CHROMIUM, NODE_FLAGS } from '../scripts/engines.js';
import { export_model, EXPORTS } from '../scripts/pytorch/exports.js';
import { ROOT, run } from '../scripts/run.js';
import { pytorch_python } from '../scripts/toolchain.js';
import { PUBLISHED_ROWS } from './published.js';

/** @typedef {import('./suite.js').Result} Result */

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    engine: { type: 'string', multiple: true, default: ['node', 'chromium'] },
    simd: { type: 'string', default: 'relaxed' },
    models: { type: 'string', default: process.env.TORCHLET_MODELS ?? '' },
    scoped: { type: 'boolean', default: false },
    prepare: { type: 'boolean', default: false },
    prepared: { type: 'boolean', default: false },
  },
});
const pattern = positionals.join('|');
const OUTPUT = join(BUILD, 'bench');
/** @type {Record<string, string>} */
const FOLDERS = {
  rows: join(OUTPUT, 'rows'),
  exports: EXPORTS,
  ...(options.models ? { models: resolve(options.models) } : {}),
};

function prepare_programs() {
  const wanted = new RegExp(pattern, 'i');
  if (options.models && wanted.test('programs: g2p-en.pt2, 12 words')) {
    const paths = [join(FOLDERS.models, 'g2p-en', 'g2p-en.pt2'), join(FOLDERS.rows, 'g2p-en.onnx')];
    run(pytorch_python(), ['bench/g2p_encoder.py', ...paths]);
  }

  /** @type {(model: string, format: 'pt2' | 'onnx') => string} */
  const folder_of = (model, format) => `exports/${basename(export_model(model, format))}`;
  const programs = Object.entries(PUBLISHED_ROWS)
    .filter(([name]) => wanted.test(`programs: ${name}`))
    .map(([name, { model }]) => [name, { pt2: folder_of(model, 'pt2'), onnx: folder_of(model, 'onnx') }]);
  writeFileSync(join(FOLDERS.rows, 'programs.json'), JSON.stringify(Object.fromEntries(programs)));
}

async function prepare() {
  await build_package({ mode: 'profile' });
  mkdirSync(FOLDERS.rows, { recursive: true });
  run(pytorch_python(), ['-B', 'bench/prepare.py', FOLDERS.rows, pattern]);
  prepare_programs();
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
function print_row({ name, target, ours, onnx, tfjs }) {
  const multiple = (onnx ?? tfjs ?? NaN) / ours;
  const verdict = target === undefined ? '' : `${target}${multiple < target ? ', missed' : ''}`;
  console.log(`| ${name} | ${show(ours)} | ${show(onnx)} | ${show(tfjs)} | ${multiple.toFixed(2)} | ${verdict} |`);
}

/** @param {string} engine */
function print_heading(engine) {
  console.log(`\n${engine}, ${options.simd} SIMD, microseconds a call\n`);
  console.log('| Work | Torchlet | ORT | TF.js | Multiple | Target |\n| --- | --: | --: | --: | --: | --- |');
}

/** @returns {import('./suite.js').Plan} */
const plan = () => ({
  pattern,
  folders: JSON.parse(readFileSync(join(FOLDERS.rows, 'rows.json'), 'utf8')),
  is_scoped: options.scoped,
  programs: JSON.parse(readFileSync(join(FOLDERS.rows, 'programs.json'), 'utf8')),
  has_models: 'models' in FOLDERS,
  simd: options.simd === 'plain' ? 'plain' : 'relaxed',
});

async function run_in_node() {
  print_heading(`Node ${process.versions.node}`);
  const { run_suite } = await import(pathToFileURL(join(OUTPUT, 'node.js')).href);
  /** @param {string} path */
  const read = (path) => readFile(path.replace(/^\w+/, (folder) => FOLDERS[folder]));
  await run_suite(plan(), read, print_row);
}

async function run_in_chromium() {
  if (!find_chromium()) return console.log(`\nSkipped Chromium. ${HOW_TO_GET_CHROMIUM}`);
  const { page, version, close } = await open_page({ ...FOLDERS, bench: OUTPUT, packages: join(ROOT, 'node_modules') });
  try {
    print_heading(`Chromium ${version}`);
    await page.exposeFunction('report', print_row);
    await page.evaluate(
      async ({ script, ...own_plan }) => {
        const { run_suite } = await import(script);
        /** @param {string} path */
        const read = async (path) => new Uint8Array(await (await fetch(`/${path}`)).arrayBuffer());
        await run_suite(own_plan, read, Reflect.get(globalThis, 'report'));
      },
      { ...plan(), packages: '/packages', script: '/bench/browser.js' },
    );
  } finally {
    await close();
  }
}

if (!NODE_FLAGS.every((flag) => process.execArgv.includes(flag))) {
  process.exit(spawnSync(process.execPath, [...NODE_FLAGS, ...process.argv.slice(1)], { stdio: 'inherit' }).status);
}
if (!options.prepared) await prepare();
if (!options.prepare) {
  if (!options.models) console.log('Leaving out the real models: name their folder with --models.');
  if (options.engine.includes('node')) await run_in_node();
  if (options.engine.includes('chromium')) await run_in_chromium();
}
