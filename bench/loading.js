// `npm run bench:loading`: the time from `new Model()` to loaded, and the wasm memory that it takes. Each trial is a
// process of its own, since wasm memory never shrinks. `--no-build` uses the package as it was last built.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { BUILD, build_package } from '../scripts/build.js';
import { NODE_FLAGS } from '../scripts/engines.js';
import { pytorch_python } from '../scripts/pytorch/pythons.js';
import { run } from '../scripts/run.js';

/**
 * How many square Linear layers each has, and how wide they are.
 * @type {Record<string, [layers: number, width: number]>}
 */
const MODELS = { large: [100, 1000], 1000: [500, 8], 10000: [5000, 8] };
const EXTENSIONS = ['safetensors', 'no-crc.pt', 'pt'];
const FOLDER = join(BUILD, 'bench-loading');
const ROUNDS = 3;
const PAGE_BYTES = 1 << 16;

/** @typedef {{ milliseconds: number, building: number, memory: number }} Result `memory` is over the weights' size. */

/**
 * @param {string} file
 * @returns {Result}
 */
function time_plain_copy(file) {
  const bytes = readFileSync(join(FOLDER, file));
  const start = performance.now();
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes.length / PAGE_BYTES) });
  new Uint8Array(memory.buffer).set(bytes);
  return { milliseconds: performance.now() - start, building: 0, memory: 1 };
}

/**
 * @param {string} file
 * @param {string} source `bytes` or `path`.
 * @returns {Promise<Result>}
 */
async function time_load(file, source) {
  const { init, memory, nn } = await import('torchlet');
  await init();
  const [layers, width] = MODELS[file.split('.')[0]];
  const given = source === 'bytes' ? readFileSync(join(FOLDER, file)) : join(FOLDER, file);

  const start = performance.now();
  const model = new nn.Sequential(...Array.from({ length: layers }, () => new nn.Linear(width, width)));
  const building = performance.now() - start;
  await model.load(given);
  const milliseconds = performance.now() - start;
  return { milliseconds, building, memory: memory().heap_bytes / memory().bytes };
}

/**
 * Each trial's best round. The trials take turns, so that all see the same machine.
 * @param {[file: string, source: string][]} trials
 */
function best_of_rounds(trials) {
  /** @type {Result[]} */
  const best = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [index, trial] of trials.entries()) {
      const command = [...NODE_FLAGS, fileURLToPath(import.meta.url), '--trial', ...trial];
      const result = JSON.parse(execFileSync(process.execPath, command, { encoding: 'utf8' }));
      if (round === 0 || result.milliseconds < best[index].milliseconds) best[index] = result;
    }
  }
  return best;
}

function report_large_file() {
  /** @type {[string, string][]} */
  const trials = [['large.pt', 'copy']];
  for (const source of ['bytes', 'path'])
    for (const extension of EXTENSIONS) trials.push([`large.${extension}`, source]);
  const results = best_of_rounds(trials);
  const rows = results.map(({ milliseconds, memory }, index) => ({
    '400 MB file': trials[index][0],
    source: trials[index][1],
    ms: Math.round(milliseconds),
    'over a copy': Number((milliseconds / results[0].milliseconds).toFixed(2)),
    'memory over weights': Number(memory.toFixed(2)),
  }));
  console.table(rows);
}

function report_many_tensors() {
  const files = ['safetensors', 'pt'].flatMap((extension) => [`1000.${extension}`, `10000.${extension}`]);
  const rows = best_of_rounds(files.map((file) => [file, 'bytes'])).map(({ milliseconds, building }, index) => ({
    'tensors and format': files[index],
    ms: Math.round(milliseconds),
    'of which new Model()': Math.round(building),
  }));
  console.table(rows);
}

const [mode, file, source] = process.argv.slice(2);
if (mode === '--trial') {
  console.log(JSON.stringify(source === 'copy' ? time_plain_copy(file) : await time_load(file, source)));
} else {
  if (mode !== '--no-build') await build_package();
  if (!existsSync(join(FOLDER, '10000.pt'))) {
    run(pytorch_python(), ['bench/loading.py', FOLDER, JSON.stringify(MODELS)]);
  }
  report_large_file();
  report_many_tensors();
}
