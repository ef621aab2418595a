// Every op and layer, called with wrong types, NaN and fractional sizes, empty and huge shapes, indices out of range
// and freed tensors. Each call must give a result or a clear Error. `ABUSE_SEED` starts from other good calls.
import { afterAll, expect, inject, test } from 'vitest';

import { Supervisor } from './supervisor.js';
import { list_targets } from './targets.js';

const targets = list_targets();
const full_name = ({ place, name }) => `${place}.${name}`;
const supervisor = new Supervisor({ simd: inject('simd'), seed: Number(process.env.ABUSE_SEED ?? 1) });
const only_refused = [];

afterAll(() => supervisor.stop());

test.each([...new Set(targets.map(full_name))])('%s takes or clearly refuses anything', async (name) => {
  for (const target of targets.filter((own) => full_name(own) === name)) {
    const { faults, has_good_call } = await supervisor.abuse(target);
    if (!has_good_call) only_refused.push(name);
    expect(faults).toEqual([]);
  }
});

// A new op that guessing cannot call is still abused, but only as far as its first check. It then needs a hint.
test('nearly every one was abused from a call that works', () => {
  expect(only_refused.length, `good_calls.js has no hints for ${only_refused.join(', ')}`).toBeLessThan(5);
});
