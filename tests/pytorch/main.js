// `npm run test:pytorch`. With names of ops or layers, compares only those, on the package as it was last built.
import { build_package } from '../../scripts/build.js';
import { print_totals, run_vitest } from '../../scripts/suites.js';
import { pytorch_python } from '../../scripts/toolchain.js';

const names = process.argv.slice(2).filter((argument) => !argument.startsWith('--'));
if (names.length === 0 && !process.argv.includes('--no-build')) await build_package();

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
