// Builds the package and serves the demo. Arguments go to Vite, as in `npm start -- --port 8080`.
import { build_package } from './build.js';
import { npm_program, run } from './run.js';

await build_package();
run(npm_program('vite'), ['demo', ...process.argv.slice(2)]);
