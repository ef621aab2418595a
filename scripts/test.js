// Builds everything, then runs the C++ tests under Node, and Vitest in Node, Chromium and Firefox.
// With `--no-skips`, a skipped test or a missing browser is a failure.
import { join } from 'node:path';

import { BUILD, build_package, VARIANTS } from './build.js';
import { find_chromium, find_firefox, HOW_TO_GET_CHROMIUM, HOW_TO_GET_FIREFOX } from './engines.js';
import { print_totals, run_cpp_tests, run_vitest } from './suites.js';

await build_package({ other_targets: VARIANTS.map((name) => `tests-${name}`) });

const suites = VARIANTS.map((name) => run_cpp_tests(join(BUILD, 'tests', 'cpp', `tests-${name}.cjs`)));
suites.push(run_vitest([]));

for (const [path, advice] of [
  [find_chromium(), HOW_TO_GET_CHROMIUM],
  [find_firefox(), HOW_TO_GET_FIREFOX],
]) {
  if (path) continue;
  console.log(`Skipped the tests in a browser that was not found. ${advice}`);
  suites.push({ passed: 0, failed: 0, skipped: 1 });
}
print_totals(suites);
