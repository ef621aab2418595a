// Builds everything, then runs the C++ tests under Node, and Vitest in Node and in Chromium.
// With `--no-skips`, a skipped test or a missing browser is a failure.
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { BUILD, build_package, VARIANTS } from './build.js';
import { find_chromium, HOW_TO_GET_CHROMIUM, NODE_FLAGS } from './engines.js';
import { npm_program, ROOT } from './run.js';

const REPORT = join(BUILD, 'report.json');
const totals = { passed: 0, failed: 0, skipped: 0 };

/**
 * Runs a suite that writes `REPORT`, and adds up its counts. A suite that dies counts as a failure.
 * @param {string} program
 * @param {string[]} args
 * @param {(report: Record<string, number>) => typeof totals} count
 */
function run_suite(program, args, count) {
  rmSync(REPORT, { force: true });
  const { status } = spawnSync(program, args, { cwd: ROOT, stdio: 'inherit' });
  let counts = { passed: 0, failed: 0, skipped: 0 };
  try {
    counts = count(JSON.parse(readFileSync(REPORT, 'utf8')));
  } catch {
    console.error(`${program} left no report`);
  }
  totals.passed += counts.passed;
  totals.failed += Math.max(counts.failed, status === 0 && counts.passed > 0 ? 0 : 1);
  totals.skipped += counts.skipped;
}

await build_package({ other_targets: VARIANTS.map((name) => `tests-${name}`) });

for (const name of VARIANTS) {
  const program = join(BUILD, 'tests', 'cpp', `tests-${name}.cjs`);
  run_suite(process.execPath, [...NODE_FLAGS, program, '--gtest_brief', `--gtest_output=json:${REPORT}`], (report) => ({
    passed: report.tests - report.failures - report.disabled,
    failed: report.failures,
    skipped: report.disabled,
  }));
}

run_suite(
  npm_program('vitest'),
  ['run', '--reporter=dot', '--reporter=json', `--outputFile.json=${REPORT}`],
  (report) => ({
    passed: report.numPassedTests,
    failed: report.numFailedTests,
    skipped: report.numPendingTests + report.numTodoTests,
  }),
);

if (!find_chromium()) {
  console.log(`Skipped the browser tests: no browser was found. ${HOW_TO_GET_CHROMIUM}`);
  totals.skipped += 1;
}
if (process.argv.includes('--no-skips')) {
  totals.failed += totals.skipped;
  totals.skipped = 0;
}
console.log(
  `${totals.passed} passed, ${totals.failed} failed${totals.skipped > 0 ? `, ${totals.skipped} skipped` : ''}`,
);
process.exitCode = totals.failed > 0 ? 1 : 0;
