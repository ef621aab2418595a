// `npm run test:soak`. With a pattern, runs only the tests whose names match, on the package as it was last built.
import { names_or_build, print_totals, run_vitest } from '../../scripts/suites.js';

const [pattern] = await names_or_build();
print_totals([run_vitest(['--config', 'tests/soak/vitest.config.js', '--testNamePattern', pattern ?? ''])]);
