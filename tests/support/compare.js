import { expect } from 'vitest';

import { is_close } from './tolerance.js';

export { is_close };

const flat = (values) =>
  typeof values.data === 'function'
    ? Array.from(values.data(), Number)
    : [values.length === undefined ? values : [...values]].flat(Infinity);

/** Compares tensors, nested arrays or typed arrays, element by element. */
export function expect_close(actual, expected, absolute, relative) {
  if (actual.shape && expected.shape) expect(actual.shape).toEqual(expected.shape);
  const [got, wanted] = [flat(actual), flat(expected)];
  expect(got.length).toBe(wanted.length);
  const at = got.findIndex((value, index) => !is_close(value, wanted[index], absolute, relative));
  expect(at, `element ${at} is ${got[at]}, not ${wanted[at]}`).toBe(-1);
}
