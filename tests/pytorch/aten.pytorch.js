import { expect, test } from 'vitest';

import { pytorch_api } from '../../scripts/pytorch/recordings.js';
import { describe_case, name_of } from '../support/cases.js';
import { aten_calls, replay_aten_call } from './aten_calls.js';
import { ABSENT_FROM_CORE, ATEN_DIFFERENCES } from './aten_differences.js';
import { excuses_for } from './differences.js';

const calls = aten_calls();
const core = pytorch_api().core_aten.filter((overload) => !overload.includes('backward'));

const outcomes = new Map();

/** How each of an overload's calls differs from PyTorch; null where it does not. */
function differences_of(overload) {
  const compare = (recorded) => {
    const difference = replay_aten_call(recorded);
    return difference && { ...difference, overload, name: name_of(recorded.target), call: describe_case(recorded) };
  };
  if (!outcomes.has(overload)) outcomes.set(overload, (calls.get(overload) ?? []).map(compare));
  return outcomes.get(overload);
}

const applies = (own, { overload, kind, message, call }) =>
  kind !== 'crash' && own.overloads.test(overload) && own.message.test(message) && (own.call?.test(call) ?? true);

const is_deliberate = (difference) =>
  excuses_for(difference.name, difference).length > 0 || ATEN_DIFFERENCES.some((own) => applies(own, difference));

test.each([...calls.keys()].sort())("a program that calls %s gives PyTorch's results", (overload) => {
  const failures = differences_of(overload).filter((difference) => difference && !is_deliberate(difference));
  expect(failures.map(({ call, message }) => `${call}: ${message}`)).toEqual([]);
});

test('every core overload has run, but for those listed as absent', () => {
  // A difference in a later result shows that the call ran, and that its first result was right.
  const has_run = (difference) => difference === null || /^result\.[1-9]/.test(difference.message);
  expect(core.filter((overload) => !differences_of(overload).some(has_run))).toEqual(Object.keys(ABSENT_FROM_CORE));
});

test('every deliberate difference still differs', () => {
  const all = [...calls.keys()].flatMap(differences_of).filter(Boolean);
  expect(ATEN_DIFFERENCES.filter((own) => !all.some((difference) => applies(own, difference)))).toEqual([]);
});

test('resize_ refuses a size that does not fit in the storage', () => {
  const [recorded] = calls.get('resize_.default');
  const larger = { ...recorded, arguments: recorded.arguments.replace('[2, 5]', '[4, 5]') };
  expect(replay_aten_call(larger)).toEqual({ kind: 'refused', message: expect.stringContaining('storage') });
});
