// `npm run test:install`: uses the package as others would, from projects outside the checkout. With names of test
// files, runs only those, on the package as it was last built.
import { names_or_build, print_totals, run_vitest } from '../../scripts/suites.js';

const names = await names_or_build();

print_totals([run_vitest(['--config', 'tests/install/vitest.config.js', ...names.map((name) => `${name}.install`)])]);
