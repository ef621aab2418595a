import { expect } from 'vitest';

/** Expects no element to differ by more than `fraction` of the largest expected value. */
export function expect_within(actual, expected, fraction) {
  expect([actual.dtype, actual.shape]).toEqual([expected.dtype, expected.shape]);
  const [got, wanted] = [actual.data(), expected.data()];
  const largest = wanted.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const difference = wanted.reduce((most, value, at) => Math.max(most, Math.abs(value - got[at])), 0);
  expect(difference / largest).toBeLessThanOrEqual(fraction);
}
