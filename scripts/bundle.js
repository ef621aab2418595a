// Bundles the package's JavaScript into dist/.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { DIST, ROOT } from './run.js';

const MINIFIED = {
  target: 'es2022',
  minify: true,
  lineLimit: 400, // Node prints the whole line of an uncaught error, but each break costs bytes.
};

/**
 * Writes the one copy of Emscripten's JavaScript that serves every wasm file, and gives its path.
 * @param {string[]} paths Each variant's own.
 */
function share_glue(paths) {
  // They are the same as long as the wasm files import the same things.
  const [glue, ...others] = paths.map((path) => readFileSync(path, 'utf8').replaceAll(/torchlet-\w+\./g, 'torchlet.'));
  if (others.some((text) => text !== glue)) throw new Error('the two SIMD variants need different JavaScript');

  // It reads its own address for nothing, and bundlers turn that into `self.location`, which an AudioWorklet lacks.
  const shared = join(dirname(paths[0]), 'torchlet.js');
  writeFileSync(shared, glue.replaceAll('import.meta.url', "''"));
  return shared;
}

/**
 * @param {string} entry A path in web/ and in dist/, without its extension.
 * @param {import('esbuild').BuildOptions} settings
 */
export async function bundle_entry(entry, settings) {
  const { build } = await import('esbuild');
  const outfile = join(DIST, `${entry}.js`);
  await build({ entryPoints: [join(ROOT, 'web', `${entry}.ts`)], outfile, bundle: true, format: 'esm', ...settings });
  return outfile;
}

/**
 * The line limit also breaks lines inside strings and `import.meta.url`, where bundlers then fail to recognise a URL.
 * @param {string} script
 */
function mend_urls(script) {
  const with_whole_strings = readFileSync(script, 'utf8').replaceAll(/(?<!\\)((?:\\\\)*)\\\n/g, '$1');
  writeFileSync(script, with_whole_strings.replaceAll(/import\s*\.\s*meta\s*\.\s*url/g, 'import.meta.url'));
}

/** @param {string[]} glue_paths Emscripten's JavaScript for each variant. */
export async function bundle(glue_paths) {
  mend_urls(await bundle_entry('index', { ...MINIFIED, alias: { '#emscripten': share_glue(glue_paths) } }));
  await bundle_entry('audio/index', { ...MINIFIED, external: ['../index.js'] });
  await bundle_entry('worker', MINIFIED);
  await bundle_entry('cli/main', { platform: 'node', external: ['torchlet'] });
}
