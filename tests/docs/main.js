// `npm run test:docs`: runs the manual's code, and builds the API reference. With names of pages, runs only their code,
// on the package as it was last built.
import { build_package } from '../../scripts/build.js';
import { print_totals, run_vitest } from '../../scripts/suites.js';

const names = process.argv.slice(2).filter((argument) => !argument.startsWith('--'));
if (names.length === 0 && !process.argv.includes('--no-build')) await build_package();

const chosen = names.length > 0 ? ['-t', `^(${names.join('|')}) |type-checks`] : [];
print_totals([run_vitest(['--config', 'tests/docs/vitest.config.js', ...chosen])]);
