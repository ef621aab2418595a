// Builds the package into dist/. `--profile` keeps the wasm functions' names, and `--relaxed` builds only that variant.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

import { bundle } from './bundle.js';
import { build_targets } from './cmake.js';
import { DIST, npm_program, ROOT, run } from './run.js';
import { order_for_gzip } from './size/order.js';
import { install_npm_packages } from './toolchain.js';
import { assemble_heap_copy, with_shared_memory } from './wasm_files.js';

export const BUILD = join(ROOT, 'build');
export const VARIANTS = ['relaxed', 'plain'];

const SETTINGS = [
  'CMAKE_EXPORT_COMPILE_COMMANDS=ON',
  'TORCHLET_LINK_FLAGS=-Os;--profiling-funcs',
  'TORCHLET_WHOLE_PROGRAM=ON',
];

/** @param {string} name Of a file that the linker writes. */
export const linked = (name) => join(BUILD, 'bindings', name);

/**
 * @param {string} variant
 * @param {boolean} keeps_names
 */
function write_wasm_files(variant, keeps_names) {
  const with_names = linked(`torchlet-${variant}.wasm`);
  const wasm = readFileSync(keeps_names ? with_names : order_for_gzip(with_names));
  writeFileSync(join(DIST, `torchlet-${variant}.wasm`), wasm);
  writeFileSync(join(DIST, `torchlet-${variant}-threads.wasm`), with_shared_memory(wasm));
}

/** @param {{ keeps_names?: boolean, variants?: string[], other_targets?: string[] }} [options] */
export async function build_package({ keeps_names = false, variants = VARIANTS, other_targets = [] } = {}) {
  install_npm_packages();
  build_targets(BUILD, SETTINGS, [...variants.map((name) => `torchlet-${name}`), ...other_targets]);
  assemble_heap_copy();

  // Whatever is in the folder gets packed, and an earlier build's wasm file may not fit this one's JavaScript.
  rmSync(DIST, { recursive: true, force: true });
  mkdirSync(DIST);
  await bundle(variants.map((name) => linked(`torchlet-${name}.js`)));
  for (const variant of variants) write_wasm_files(variant, keeps_names);
  run(npm_program('tsc'), ['-p', 'web']);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values } = parseArgs({ options: { profile: { type: 'boolean' }, relaxed: { type: 'boolean' } } });
  await build_package({ keeps_names: values.profile, variants: values.relaxed ? ['relaxed'] : VARIANTS });
}
