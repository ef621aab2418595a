// Builds the package into dist/. `--profile` keeps the wasm functions' names and skips the types; `--quick` also skips
// optimising the wasm files. `--relaxed` builds only that variant.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { npm_program, ROOT, run } from './run.js';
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
const DIST = join(ROOT, 'dist');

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

/** @param {string[]} variants */
async function bundle(variants) {
  // One copy of Emscripten's JavaScript serves both wasm files, which holds as long as they import the same things.
  const glue = variants.map((name) => readFileSync(linked(`torchlet-${name}.js`), 'utf8').replaceAll(`-${name}.`, '.'));
  if (glue.some((text) => text !== glue[0])) throw new Error('the two SIMD variants need different JavaScript');

  // It reads its own address for nothing, and bundlers turn that into `self.location`, which an AudioWorklet lacks.
  const portable_glue = linked('torchlet.js');
  writeFileSync(portable_glue, glue[0].replaceAll('import.meta.url', "''"));

  const { build } = await import('esbuild');
  await build({
    entryPoints: [join(ROOT, 'web', 'index.ts')],
    outfile: join(DIST, 'index.js'),
    alias: { '#emscripten': portable_glue },
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    lineLimit: 160, // Node prints the whole line of an uncaught error.
  });
  // The limit also breaks lines inside strings and `import.meta.url`, where bundlers then fail to recognise a URL.
  const script = join(DIST, 'index.js');
  const with_whole_strings = readFileSync(script, 'utf8').replaceAll(/(?<!\\)((?:\\\\)*)\\\n/g, '$1');
  writeFileSync(script, with_whole_strings.replaceAll(/import\s*\.\s*meta\s*\.\s*url/g, 'import.meta.url'));
  await build({
    entryPoints: [join(ROOT, 'web', 'cli', 'main.ts')],
    outfile: join(DIST, 'cli', 'main.js'),
    external: ['torchlet'],
    bundle: true,
    format: 'esm',
    platform: 'node',
  });
  await build({
    entryPoints: [join(ROOT, 'web', 'audio', 'index.ts')],
    outfile: join(DIST, 'audio', 'index.js'),
    external: ['../index.js'],
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    lineLimit: 160,
  });
  await build({
    entryPoints: [join(ROOT, 'web', 'worker.ts')],
    outfile: join(DIST, 'worker.js'),
    format: 'esm',
    target: 'es2022',
    minify: true,
  });
}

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
  await bundle(variants);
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
