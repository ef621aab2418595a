// `npm run test:docs`: runs the manual's code, and builds the API reference. With names of pages, runs only their code,
// on the package as it was last built.
import { names_or_build, print_totals, run_vitest } from '../../scripts/suites.js';

const names = await names_or_build();

const chosen = names.length > 0 ? ['-t', `^(${names.join('|')}) |type-checks`] : [];
print_totals([run_vitest(['--config', 'tests/docs/vitest.config.js', ...chosen])]);
