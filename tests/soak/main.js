// `npm run test:soak`. With a pattern, runs only the tests whose names match, on the package as it was last built.
import { build_package } from '../../scripts/build.js';
import { print_totals, run_vitest } from '../../scripts/suites.js';

const [pattern] = process.argv.slice(2).filter((argument) => !argument.startsWith('--'));
if (pattern === undefined) await build_package();
print_totals([run_vitest(['--config', 'tests/soak/vitest.config.js', '--testNamePattern', pattern ?? ''])]);
