// `npm run test:pytorch`. With names of ops or layers, compares only those, on the package as it was last built.
import { pytorch_python } from '../../scripts/pytorch/pythons.js';
import { names_or_build, print_totals, run_vitest } from '../../scripts/suites.js';

const names = await names_or_build();

// This imports the package, which has to be built first.
const { compare } = await import('./compare.js');
const counts = [await compare(names)];
if (names.length === 0) {
  // Recorded here, or the test of each build would do it at once.
  (await import('./aten_calls.js')).aten_calls();
  process.env.TORCHLET_PYTHON = pytorch_python();
  counts.push(run_vitest(['--config', 'tests/pytorch/vitest.config.js']));
}
print_totals(counts);
