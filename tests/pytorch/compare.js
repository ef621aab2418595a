// Compares the built package with PyTorch, and prints what differs.
import { fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import { VARIANTS } from '../../scripts/build.js';
import { NODE_FLAGS } from '../../scripts/engines.js';
import { files_in, record } from '../../scripts/pytorch/recordings.js';
import { name_of } from '../support/cases.js';
import { DIFFERENCES, excuses_for } from './differences.js';
import { OFFERED } from '../support/offered.js';
import { compare_signatures } from './signatures.js';

const MOST_MILLISECONDS_PER_OP = 120_000;
const MOST_LINE_LENGTH = 400;

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Gives a function that replays one op's cases in a worker, and replaces the worker if it crashes. */
function start_replaying(simd) {
  let worker;
  const stop = () => {
    worker?.removeAllListeners().kill('SIGKILL');
    worker = undefined;
  };
  const run = async (job) => {
    worker ??= fork(beside('worker.js'), [simd], { execArgv: NODE_FLAGS });
    let timer;
    const outcome = await new Promise((resolve) => {
      const give_up = (message) => resolve({ count: 1, failures: [{ kind: 'crash', message, call: job.name }] });
      timer = setTimeout(give_up, MOST_MILLISECONDS_PER_OP, 'did not finish');
      worker.removeAllListeners('exit').once('exit', () => give_up('the process died'));
      worker.once('message', resolve).send(job);
    });
    clearTimeout(timer);
    if (outcome.failures.some(({ kind }) => kind === 'crash')) stop();
    return { ...outcome, failures: outcome.failures.map((failure) => ({ ...failure, simd })) };
  };
  return { run, stop };
}

/** Prints one example of each sort of failure. */
function report(name, failures, most_shown) {
  const sorts = new Map();
  for (const failure of failures) {
    const sort = failure.message.replace(/-?\d[\d.e+-]*|\[[^\]]*\]/g, '');
    sorts.set(sort, [...(sorts.get(sort) ?? []), failure]);
  }
  console.log(`FAIL ${name}: ${failures.length}`);
  for (const alike of [...sorts.values()].slice(0, most_shown)) {
    const [{ call, message, simd }] = alike;
    const build = simd && alike.every((other) => other.simd === simd) ? `, ${simd} build only` : '';
    console.log(
      `  ${call.slice(0, MOST_LINE_LENGTH)}\n    ${message.slice(0, MOST_LINE_LENGTH)} (x${alike.length}${build})`,
    );
  }
  if (sorts.size > most_shown) console.log(`  and ${sorts.size - most_shown} more sorts`);
}

/** Listed differences that were looked for and not seen. */
function stale_differences(names, is_everything, seen) {
  return DIFFERENCES.flatMap((own, index) => {
    const expected = own.names?.filter((name) => is_everything || names.includes(name)) ?? (is_everything ? [''] : []);
    const unseen = expected.filter((name) => !seen.has(`${index} ${name}`));
    return unseen.map((name) => `${name} no longer differs as differences/${own.file} says: ${own.reason}`);
  });
}

/** Compares the named ops and layers, or all of them if none is named. Gives the counts of cases. */
export async function compare(requested, variants = VARIANTS) {
  const offered = new Set([...OFFERED].map(name_of));
  const is_everything = requested.length === 0;
  const wanted = is_everything ? [...offered].sort() : [...new Set(requested.map(name_of))];
  const families = ['cases', '../fixtures/sources'].flatMap((folder) => files_in(beside(folder), '.py'));
  const paths = record([...wanted.filter((name) => offered.has(name)), ...families]);
  const is_recorded = (source) => paths.has(source) && existsSync(paths.get(source));
  const problems = [...wanted, ...families]
    .filter((source) => !is_recorded(source))
    .map((source) => (paths.has(source) ? `PyTorch could not record ${source}` : `the package has no ${source}`));

  const names = wanted.filter(is_recorded);
  const family_files = families.filter(is_recorded).map((source) => paths.get(source));
  const builds = variants.map(start_replaying);
  const totals = { passed: 0, failed: 0, deliberate: 0 };
  const seen = new Set();
  const without_cases = [];
  for (const name of names) {
    const outcomes = await Promise.all(builds.map(({ run }) => run({ name, own_file: paths.get(name), family_files })));
    if (outcomes[0].count === 0) without_cases.push(name);
    outcomes.push(compare_signatures(name));

    const differing = outcomes.flatMap(({ failures }) => failures);
    const failures = differing.filter((failure) => {
      const excuses = excuses_for(name, failure);
      for (const index of excuses) seen.add(`${index} ${name}`).add(`${index} `);
      return excuses.length === 0;
    });
    if (failures.length > 0) report(name, failures, is_everything ? 3 : 8);
    totals.passed += outcomes.reduce((sum, { count }) => sum + count, 0) - differing.length;
    totals.failed += failures.length;
    totals.deliberate += differing.length - failures.length;
  }
  for (const { stop } of builds) stop();

  problems.push(...stale_differences(names, is_everything, seen));
  for (const problem of problems) console.log(`FAIL ${problem}`);
  if (without_cases.length > 0) console.log(`No cases for: ${without_cases.join(' ')}`);
  console.log(`${totals.deliberate} cases differ deliberately, and count as neither passed nor failed`);
  return { passed: totals.passed, failed: totals.failed + problems.length };
}
