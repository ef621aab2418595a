// `npm run test:install`: uses the package as others would, from projects outside the checkout. With names of test
// files, runs only those, on the package as it was last built.
import { build_package } from '../../scripts/build.js';
import { print_totals, run_vitest } from '../../scripts/suites.js';

const names = process.argv.slice(2).filter((argument) => !argument.startsWith('--'));
if (names.length === 0 && !process.argv.includes('--no-build')) await build_package();

print_totals([run_vitest(['--config', 'tests/install/vitest.config.js', ...names.map((name) => `${name}.install`)])]);
