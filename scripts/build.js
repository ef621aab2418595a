// Builds the package into dist/. `--profile` keeps the wasm functions' names and skips the types; `--quick` also skips
// optimising the wasm files. `--relaxed` builds only that variant.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { bundle } from './bundle.js';
import { DIST, npm_program, ROOT, run } from './run.js';
import { order_for_gzip } from './size/order.js';
import { build_environment, install_npm_packages } from './toolchain.js';
import { assemble_heap_copy, with_shared_memory } from './wasm_files.js';

export const BUILD = join(ROOT, 'build');
export const VARIANTS = ['relaxed', 'plain'];
const LINK_FLAGS = {
  release: '-Os;--profiling-funcs',
  profile: '-Os;--profiling-funcs',
  quick: '-O1;--profiling-funcs',
};

/**
 * Builds CMake targets.
 * @param {string[]} targets
 * @param {string} link_flags
 */
function compile(targets, link_flags) {
  const env = build_environment();
  const setting = `TORCHLET_LINK_FLAGS:STRING=${link_flags}`;
  const is_configured =
    existsSync(join(BUILD, 'build.ninja')) &&
    readFileSync(join(BUILD, 'CMakeCache.txt'), 'utf8').includes(`${setting}\n`);
  if (!is_configured) {
    run('emcmake', ['cmake', '-B', BUILD, '-GNinja', '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON', `-D${setting}`], env);
  }
  run('cmake', ['--build', BUILD, '--target', ...targets], env);
}

/** @param {string} name */
export const linked = (name) => join(BUILD, 'bindings', name);

/**
 * @param {string[]} variants
 * @param {keyof LINK_FLAGS} mode
 */
function copy_wasm_files(variants, mode) {
  for (const name of variants) {
    const with_names = linked(`torchlet-${name}.wasm`);
    const wasm = readFileSync(mode === 'release' ? order_for_gzip(with_names) : with_names);
    writeFileSync(join(DIST, `torchlet-${name}.wasm`), wasm);
    writeFileSync(join(DIST, `torchlet-${name}-threads.wasm`), with_shared_memory(wasm));
  }
}

/** @param {{ mode?: keyof LINK_FLAGS, variants?: string[], other_targets?: string[] }} [options] */
export async function build_package({ mode = 'release', variants = VARIANTS, other_targets = [] } = {}) {
  install_npm_packages();
  compile([...variants.map((name) => `torchlet-${name}`), ...other_targets], LINK_FLAGS[mode]);
  assemble_heap_copy();
  mkdirSync(DIST, { recursive: true });
  await bundle(variants.map((name) => linked(`torchlet-${name}.js`)));
  copy_wasm_files(variants, mode);
  if (mode === 'release') run(npm_program('tsc'), ['-p', 'web']);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const modes = /** @type {const} */ (['quick', 'profile']);
  await build_package({
    mode: modes.find((mode) => process.argv.includes(`--${mode}`)),
    variants: process.argv.includes('--relaxed') ? ['relaxed'] : VARIANTS,
  });
}
