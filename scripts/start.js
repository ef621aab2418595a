// Builds the package and the API reference, and serves the demo. Arguments go to Vite: `npm start -- --port 8080`.
import { spawnSync } from 'node:child_process';

import { build_package } from './build.js';
import { npm_program, ROOT, run } from './run.js';

await build_package();
// A name that still lacks its description fails this script, but is no reason to hold back the demo.
spawnSync(process.execPath, ['scripts/docs.js', '--no-build'], { cwd: ROOT, stdio: 'inherit' });
run(npm_program('vite'), ['demo', ...process.argv.slice(2)]);
