// Runs test suites and adds up their counts.
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { BUILD, build_package } from './build.js';
import { NODE_FLAGS } from './engines.js';
import { npm_program, ROOT } from './run.js';

/** @typedef {{ passed: number, failed: number, skipped?: number }} Counts */

const REPORT = join(BUILD, 'report.json');

/** The names on the command line, which choose among a suite's tests. With none, it builds the package first. */
export async function names_or_build() {
  const names = process.argv.slice(2).filter((argument) => !argument.startsWith('--'));
  if (names.length === 0 && !process.argv.includes('--no-build')) await build_package();
  return names;
}

/**
 * Runs a suite that writes `REPORT`. A suite that dies counts as a failure.
 * @param {string} program
 * @param {string[]} args
 * @param {(report: Record<string, number>) => Counts} count
 * @returns {Counts}
 */
function run_suite(program, args, count) {
  rmSync(REPORT, { force: true });
  const { status } = spawnSync(program, args, { cwd: ROOT, stdio: 'inherit' });
  /** @type {Counts} */
  let counts = { passed: 0, failed: 0 };
  try {
    counts = count(JSON.parse(readFileSync(REPORT, 'utf8')));
  } catch {
    console.error(`${program} left no report`);
  }
  return { ...counts, failed: Math.max(counts.failed, status === 0 && counts.passed > 0 ? 0 : 1) };
}

/** @param {string} program What Emscripten made of GoogleTest and the tests. */
export const run_cpp_tests = (program) =>
  run_suite(process.execPath, [...NODE_FLAGS, program, '--gtest_brief', `--gtest_output=json:${REPORT}`], (report) => ({
    passed: report.tests - report.failures - report.disabled,
    failed: report.failures,
    skipped: report.disabled,
  }));

/** @param {string[]} args */
export const run_vitest = (args) =>
  run_suite(
    npm_program('vitest'),
    ['run', '--reporter=dot', '--reporter=json', `--outputFile.json=${REPORT}`, ...args],
    (report) => ({
      passed: report.numPassedTests,
      failed: report.numFailedTests,
      skipped: report.numPendingTests + report.numTodoTests,
    }),
  );

/**
 * Prints the last line of a run, and sets the exit code. With `--no-skips`, a skipped test is a failure.
 * @param {Counts[]} suites
 */
export function print_totals(suites) {
  /** @param {keyof Counts} key */
  const total = (key) => suites.reduce((sum, counts) => sum + (counts[key] ?? 0), 0);
  const skipped = process.argv.includes('--no-skips') ? 0 : total('skipped');
  const failed = total('failed') + total('skipped') - skipped;
  console.log(`${total('passed')} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`);
  process.exitCode = failed > 0 ? 1 : 0;
}
