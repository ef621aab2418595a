// Replays the calls that `export.py` recorded on the programs that it exported.
import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

/** Compares nested results. */
export function expect_same(actual, expected) {
  if (expected instanceof torch.Tensor) {
    expect(actual.dtype).toBe(expected.dtype);
    if (expected.dtype === 'int64') expect(actual.data()).toEqual(expected.data());
    expect_close(actual, expected);
  } else if (expected !== null && typeof expected === 'object') {
    expect(Array.isArray(actual)).toBe(Array.isArray(expected));
    expect(Object.keys(actual)).toEqual(Object.keys(expected));
    for (const key of Object.keys(expected)) expect_same(actual[key], expected[key]);
  } else {
    expect(actual).toBe(expected);
  }
}

function map_tensors(value, change) {
  if (value instanceof torch.Tensor) return change(value);
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map((item) => map_tensors(item, change));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, map_tensors(item, change)]));
}

/** Declares a test for each program in each form. `read` gives the bytes of a file in the script's folder. */
export async function replay_programs(read) {
  const records = await torch.load(await read('calls.pt'));
  describe.each([
    ['as exported', 'pt2'],
    ['decomposed', 'decomposed.pt2'],
  ])('a program %s gives what PyTorch gives', (_, extension) => {
    test.each(Object.keys(records))('%s', async (name) => {
      const { calls, refused, state_after } = records[name];
      const program = await torch.export.load(await read(`${name}.${extension}`));
      for (const args of refused) expect(() => program.forward(...args)).toThrow(/argument|holds only|assert/i);

      for (const { args, result, args_after } of calls) {
        const own = map_tensors(args, (tensor) => tensor.clone());
        const outputs = program.forward(...own);
        expect_same(outputs, result);
        expect_same(own.slice(0, args_after.length), args_after);

        // The results are the caller's: writing to them changes no input, no weight and no later result.
        map_tensors(outputs, (tensor) => tensor.zero_());
        expect_same(own.slice(0, args_after.length), args_after);
      }
      const state = program.state_dict();
      expect(Object.keys(state).sort()).toEqual(Object.keys(state_after).sort());
      for (const key of Object.keys(state)) expect_same(state[key], state_after[key]);
      program.dispose();
    });
  });
}
