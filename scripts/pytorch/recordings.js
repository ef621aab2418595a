// Has PyTorch record cases, and keeps them in the per-user cache until PyTorch or the recording code changes.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

import { CACHE } from '../cache.js';
import { ROOT } from '../run.js';
import { pytorch_python } from './pythons.js';

const RECORDING = join(ROOT, 'tests', 'pytorch', 'recording');

/**
 * @param {string} folder
 * @param {string} extension
 */
export const files_in = (folder, extension) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => join(folder, name));

/**
 * Where to keep what these Python files make with the installed PyTorch.
 * @param {string} name
 * @param {string[]} sources
 */
function cache_path(name, sources) {
  const packages = readdirSync(join(dirname(pytorch_python()), '..', 'conda-meta'));
  const hash = createHash('sha256').update(packages.filter((own) => own.startsWith('pytorch-')).join());
  for (const source of sources) hash.update(readFileSync(source));
  mkdirSync(join(CACHE, 'cases'), { recursive: true });
  return join(CACHE, 'cases', `${name}-${hash.digest('hex').slice(0, 16)}`);
}

/**
 * Runs one of the recording scripts, with JSON as its input.
 * @param {string} script
 * @param {unknown} input
 */
export function run_python(script, input) {
  const { status } = spawnSync(pytorch_python(), [join(RECORDING, script)], {
    input: JSON.stringify(input),
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  return status === 0;
}

/**
 * Records those that are not cached. A file is missing afterwards if its recording failed.
 * @param {string[]} sources Names of ops and layers in PyTorch's databases, and paths of Python files of cases.
 * @returns {Map<string, string>} Each source's case file.
 */
export function record(sources) {
  const code = ['case.py', 'main.py'].map((name) => join(RECORDING, name));
  const databases = cache_path('databases', [...code, join(RECORDING, 'databases.py')]);
  mkdirSync(databases, { recursive: true });
  /** @param {string} source */
  const path_of = (source) =>
    source.endsWith('.py')
      ? cache_path(basename(source, '.py'), [...code, join(RECORDING, 'compact.py'), source])
      : join(databases, source.replace(/[A-Z]/g, '+$&')); // Some file systems take ReLU for relu.

  const paths = new Map(sources.map((source) => [source, path_of(source)]));
  const missing = [...paths].filter(([, path]) => !existsSync(path));
  if (missing.length > 0) {
    console.log(`PyTorch is recording ${missing.length} sets of cases`);
    run_python('main.py', missing);
  }
  return paths;
}

/**
 * The file of the ATen calls that these ops and layers come to.
 * @param {string[]} names
 */
export function record_aten_calls(names) {
  const code = ['case.py', 'databases.py', 'aten.py'].map((name) => join(RECORDING, name));
  const path = cache_path(`aten-${createHash('sha256').update(names.join()).digest('hex').slice(0, 8)}`, code);
  if (!existsSync(path)) run_python('aten.py', [path, names]);
  return path;
}

/**
 * @typedef {{ name: string, passing: string, default?: unknown }} Argument
 * @returns {{ signatures: Record<string, Argument[][]>, core_aten: string[] }} Signatures are by names like `torch.add`.
 */
export function pytorch_api() {
  const path = cache_path('api', [join(RECORDING, 'signatures.py')]);
  if (!existsSync(path)) run_python('signatures.py', path);
  return JSON.parse(readFileSync(path, 'utf8'));
}
