// Finds or installs the tools, in a per-user cache that every checkout shares.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

import { find_program, ROOT, run } from './run.js';

const EMSCRIPTEN = '4.0.9';
const BINARYEN = 121;

export const CACHE = process.env.TORCHLET_CACHE ?? join(homedir(), '.cache', 'torchlet');

/**
 * Runs `install` unless it has already finished for this folder with this description.
 * @param {string} folder
 * @param {string} description
 * @param {() => void} install
 */
function install_once(folder, description, install) {
  const receipt = join(folder, `.installed ${description.replace(/[^\w.]+/g, ' ')}`);
  if (existsSync(receipt)) return;
  console.log(`Installing ${description} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(CACHE, { recursive: true });
  install();
  writeFileSync(receipt, '');
}

/**
 * A micromamba environment with these conda-forge packages.
 * @param {string} name
 * @param {string[]} packages
 * @param {(prefix: string) => void} [finish] Installs anything else that belongs there.
 * @returns {string} Its prefix.
 */
export function conda_environment(name, packages, finish) {
  const prefix = join(CACHE, name);
  install_once(prefix, packages.join(' '), () => {
    run('micromamba', ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]);
    finish?.(prefix);
  });
  return prefix;
}

/**
 * The environment with folders ahead of its PATH.
 * @param {string[]} folders
 */
const with_path = (...folders) => ({ ...process.env, PATH: [...folders, process.env.PATH].join(delimiter) });

/** @type {(program: string, argument: string) => string} */
const answer_of = (program, argument) => (spawnSync(program, [argument], { encoding: 'utf8' }).stdout ?? '').trim();

function has_pinned_emscripten() {
  if (!answer_of('emcc', '--version').includes(` ${EMSCRIPTEN}`) || !['cmake', 'ninja'].every(find_program))
    return false;
  const optimiser = answer_of(join(answer_of('em-config', 'BINARYEN_ROOT'), 'bin', 'wasm-opt'), '--version');
  return Number(/version (\d+)/.exec(optimiser)?.[1]) >= BINARYEN;
}

function from_conda() {
  const prefix = conda_environment(`emscripten-${EMSCRIPTEN}`, [`emscripten=${EMSCRIPTEN}`, 'cmake', 'ninja']);
  // The binaryen that the package asks for is too old for it.
  return {
    ...with_path(join(prefix, 'bin')),
    EM_BINARYEN_ROOT: conda_environment(`binaryen-${BINARYEN}`, [`binaryen=${BINARYEN}`]),
  };
}

function from_emsdk() {
  const missing = ['git', 'python3', 'cmake', 'ninja'].filter((name) => !find_program(name));
  if (missing.length > 0) {
    console.error(`Building needs micromamba, which brings every tool; or else ${missing.join(', ')}, for emsdk.`);
    process.exit(1);
  }
  const folder = join(CACHE, `emsdk-${EMSCRIPTEN}`);
  install_once(folder, `emsdk ${EMSCRIPTEN}`, () => {
    run('git', ['clone', '--depth=1', `--branch=${EMSCRIPTEN}`, 'https://github.com/emscripten-core/emsdk', folder]);
    for (const step of ['install', 'activate']) run(join(folder, 'emsdk'), [step, EMSCRIPTEN]);
  });
  return with_path(join(folder, 'upstream', 'emscripten'));
}

/**
 * An environment in which Emscripten, CMake and Ninja run.
 * @returns {NodeJS.ProcessEnv}
 */
export function build_environment() {
  if (has_pinned_emscripten()) return process.env;
  return find_program('micromamba') ? from_conda() : from_emsdk();
}

/** @param {string} name A program of the Binaryen that Emscripten uses. */
export function binaryen_program(name) {
  const root = execFileSync('em-config', ['BINARYEN_ROOT'], { env: build_environment(), encoding: 'utf8' });
  return join(root.trim(), 'bin', name);
}

/** Installs the npm dependencies if they are missing or older than the lock file. */
export function install_npm_packages() {
  const installed = statSync(join(ROOT, 'node_modules', '.package-lock.json'), { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync(join(ROOT, 'package-lock.json')).mtimeMs) return;
  run('npm', ['ci', '--include=dev', '--ignore-scripts']);
}

/** A Python with PyTorch, the oracle for fixtures and comparisons. */
export function pytorch_python() {
  const packages = ['python=3.12', 'pytorch-cpu=2.10', 'numpy', 'safetensors', 'onnx', 'mypy', 'pip'];
  const prefix = conda_environment('pytorch-2.10', packages, (folder) => {
    // PyTorch's own test inputs import it, and conda-forge does not have it.
    run(join(folder, 'bin', 'python'), ['-m', 'pip', 'install', '--quiet', '--root-user-action=ignore', 'expecttest']);
  });
  return join(prefix, 'bin', 'python');
}

/**
 * A Python that exports models. Its libraries come from PyPI, since conda-forge lacks them for some Pythons.
 * @param {string} name
 * @param {string[]} packages From conda-forge, which has PyTorch without CUDA.
 * @param {string} library
 */
function exporting_python(name, packages, library) {
  const prefix = conda_environment(`${name}-${library.replace('==', '-')}`, [...packages, 'numpy', 'pip'], (folder) => {
    const install = ['-m', 'pip', 'install', '--quiet', '--root-user-action=ignore', '--no-compile'];
    run(join(folder, 'bin', 'python'), [...install, library, 'safetensors', 'onnx', 'onnxscript']);
  });
  return join(prefix, 'bin', 'python');
}

/** A Python with the newest PyTorch, whose .pt2 files have the newest format, and Hugging Face's Transformers. */
export const newest_python = () =>
  exporting_python('pytorch-2.14', ['python=3.13', 'pytorch-cpu=2.14.1'], 'transformers==5.17.0');

/** A Python with torchvision and timm. conda-forge's torchvision is a release behind its PyTorch. */
export const vision_python = () =>
  exporting_python('pytorch-2.13', ['python=3.12', 'pytorch-cpu=2.13', 'torchvision=0.28=cpu*'], 'timm==1.0.27');
