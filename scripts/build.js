// Builds the package into dist/. `--profile` keeps the wasm functions' names and skips the types; `--quick` also skips
// optimising them as a whole. `--relaxed` builds only that variant.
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
const OPTIMISED = { folder: BUILD, link_flags: '-Os;--profiling-funcs', whole_program: 'ON' };
// Its objects differ, so it has a folder of its own, and changing modes rebuilds nothing.
const QUICK = { folder: join(BUILD, 'quick'), link_flags: '-O1;--profiling-funcs', whole_program: 'OFF' };
const MODES = { release: OPTIMISED, profile: OPTIMISED, quick: QUICK };

/**
 * Builds CMake targets.
 * @param {string[]} targets
 * @param {keyof MODES} mode
 */
function compile(targets, mode) {
  const env = build_environment();
  const { folder, link_flags, whole_program } = MODES[mode];
  const settings = [`TORCHLET_LINK_FLAGS:STRING=${link_flags}`, `TORCHLET_WHOLE_PROGRAM:BOOL=${whole_program}`];
  const is_configured =
    existsSync(join(folder, 'build.ninja')) &&
    settings.every((setting) => readFileSync(join(folder, 'CMakeCache.txt'), 'utf8').includes(`${setting}\n`));
  if (!is_configured) {
    const definitions = ['CMAKE_EXPORT_COMPILE_COMMANDS=ON', ...settings].map((setting) => `-D${setting}`);
    run('emcmake', ['cmake', '-B', folder, '-GNinja', ...definitions], env);
  }
  run('cmake', ['--build', folder, '--target', ...targets], env);
}

/**
 * @param {string} name
 * @param {keyof MODES} [mode]
 */
export const linked = (name, mode = 'release') => join(MODES[mode].folder, 'bindings', name);

/**
 * @param {string[]} variants
 * @param {keyof MODES} mode
 */
function copy_wasm_files(variants, mode) {
  for (const name of variants) {
    const with_names = linked(`torchlet-${name}.wasm`, mode);
    const wasm = readFileSync(mode === 'release' ? order_for_gzip(with_names) : with_names);
    writeFileSync(join(DIST, `torchlet-${name}.wasm`), wasm);
    writeFileSync(join(DIST, `torchlet-${name}-threads.wasm`), with_shared_memory(wasm));
  }
}

/** @param {{ mode?: keyof MODES, variants?: string[], other_targets?: string[] }} [options] */
export async function build_package({ mode = 'release', variants = VARIANTS, other_targets = [] } = {}) {
  install_npm_packages();
  compile([...variants.map((name) => `torchlet-${name}`), ...other_targets], mode);
  assemble_heap_copy();
  mkdirSync(DIST, { recursive: true });
  await bundle(variants.map((name) => linked(`torchlet-${name}.js`, mode)));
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
