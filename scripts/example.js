// Runs one of the examples in Node: `npm run example -- NAME ARGUMENT...`.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { BUILD, build_package } from './build.js';
import { NODE_FLAGS } from './engines.js';
import { ROOT } from './run.js';

/** @param {string} name */
const entry_of = (name) => join(ROOT, 'examples', name, 'main.ts');

const [name, ...args] = process.argv.slice(2);
const names = readdirSync(join(ROOT, 'examples')).filter((own) => existsSync(entry_of(own)));
if (!names.includes(name)) {
  console.error(`Usage: npm run example -- NAME ARGUMENT..., where NAME is one of ${names.join(', ')}`);
  process.exit(2);
}

if (!existsSync(join(ROOT, 'dist', 'index.js'))) await build_package();
const { build } = await import('esbuild');
const outfile = join(BUILD, 'examples', `${name}.js`);
await build({
  entryPoints: [entry_of(name)],
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  define: { 'import.meta.url': JSON.stringify(pathToFileURL(entry_of(name))) },
});
// npm runs scripts in the package's root, but paths are the user's.
const cwd = process.env.INIT_CWD;
process.exit(spawnSync(process.execPath, [...NODE_FLAGS, outfile, ...args], { cwd, stdio: 'inherit' }).status ?? 1);
