// Has PyTorch export programs, and keeps them in the per-user cache until PyTorch or the exporting script changes.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { CACHE } from '../cache.js';
import { ROOT, run } from '../run.js';
import { newest_python, vision_python } from './pythons.js';
import { files_in } from './recordings.js';

const MODEL_SCRIPT = join(ROOT, 'tests', 'models', 'export.py');
const MINILM_SCRIPT = join(ROOT, 'tests', 'models', 'minilm', 'fetch.py');
export const SMALL_PROGRAM_SCRIPT = join(ROOT, 'tests', 'programs', 'export.py');

/** The recipes in `tests/models/export.py`, with the Python that each needs. */
export const PUBLISHED_MODELS = {
  resnet18: vision_python,
  mobilenet_v2: vision_python,
  mobilenet_v3_large: vision_python,
  vit_b_32: vision_python,
  'all-MiniLM-L6-v2': newest_python,
  distilgpt2: newest_python,
  'whisper-tiny-encoder': newest_python,
  'whisper-tiny-decoder': newest_python,
  'dinov2-small': newest_python,
};

export const EXPORTS = join(CACHE, 'exports');

/**
 * Runs a script that fills the folder given as its last argument, unless it has done so before.
 * @param {string} python
 * @param {string} script
 * @param {string[]} args
 * @returns {string} The folder.
 */
function export_once(python, script, args) {
  const hash = createHash('sha256').update(python);
  for (const source of files_in(dirname(script), '.py')) hash.update(readFileSync(source));
  const folder = join(EXPORTS, [hash.digest('hex').slice(0, 16), ...args].join('-'));
  if (existsSync(folder)) return folder;

  console.log(`PyTorch is exporting ${args.join(' ') || 'the small programs'}`);
  const unfinished = `${folder}.${process.pid}`;
  mkdirSync(unfinished, { recursive: true });
  run(python, ['-B', script, ...args, unfinished], { ...process.env, HF_HUB_DISABLE_PROGRESS_BARS: '1' });
  if (existsSync(folder)) rmSync(unfinished, { recursive: true });
  else renameSync(unfinished, folder);
  return folder;
}

/**
 * @param {string} name One of `PUBLISHED_MODELS`.
 * @param {'pt2' | 'onnx'} format
 */
export const export_model = (name, format) =>
  export_once(Reflect.get(PUBLISHED_MODELS, name)(), MODEL_SCRIPT, [name, format]);

/**
 * The published files of all-MiniLM-L6-v2.
 * @param {'weights' | 'int8-onnx'} part
 */
export const fetch_minilm = (part) => export_once(newest_python(), MINILM_SCRIPT, [part]);

/** The small programs of `npm test`, as the newest PyTorch writes them. */
export const export_small_programs = () => export_once(newest_python(), SMALL_PROGRAM_SCRIPT, []);
