// Finds or installs what a build needs: Emscripten, CMake, Ninja and the npm packages.
import { execFileSync, spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { CACHE, conda_environment, install_once } from './cache.js';
import { find_program, ROOT, run } from './run.js';

const EMSCRIPTEN = '4.0.9';
const BINARYEN = 121;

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
