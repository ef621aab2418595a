import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const ints = (values, dtype = 'int64') => torch.tensor(values, { dtype });
const complex = (...parts) => torch.tensor(Float32Array.from(parts.flat()), { dtype: 'complex64' });

/** Floats of both signs and of every magnitude from 2^least to 2^most. */
function sweep(least, most) {
  const count = 4001;
  const sizes = Array.from({ length: count }, (_, i) => 2 ** (least + ((most - least) * i) / (count - 1)));
  return Float32Array.from([...sizes, ...sizes.map((size) => -size)]);
}

describe('the vector maths', () => {
  const RELATIVE = 1e-6;
  const SMALLEST = 3e-45;
  const FUNCTIONS = ['exp', 'expm1', 'log', 'log2', 'log10', 'log1p', 'asin', 'acos', 'atan', 'sinh', 'cosh'];

  test.each([...FUNCTIONS, 'asinh', 'acosh', 'atanh'])('%s is accurate at every magnitude', (name) => {
    const inputs = Float32Array.from([...sweep(-125, 127), ...sweep(-3, 7), 0, 1, -1, Infinity, -Infinity, NaN]);
    expect_close(torch[name](torch.tensor(inputs)), inputs.map(Math[name]), SMALLEST, RELATIVE);
  });

  test.each(['sin', 'cos'])('%s is accurate for small and for huge angles', (name) => {
    const inputs = Float32Array.from([...sweep(-30, 100), ...sweep(0, 13), Infinity, NaN]);
    expect_close(torch[name](torch.tensor(inputs)), inputs.map(Math[name]), 1e-10, RELATIVE);
  });

  test.each(['atan2', 'hypot'])('%s follows C for zeros, infinities and extremes', (name) => {
    const values = [0, -0, 1e-40, 1e-25, 0.3, -1, 1, 7, -2e30, Infinity, -Infinity, NaN].map(Math.fround);
    const expected = values.flatMap((a) => values.map((b) => Math.fround(Math[name](a, b))));
    expect_close(torch[name](torch.tensor(values).unsqueeze(1), torch.tensor(values)), expected, SMALLEST, RELATIVE);
  });

  test('results that should be whole are exact', () => {
    const powers = Array.from({ length: 277 }, (_, i) => i - 149);
    expect(torch.tensor(powers).exp2().log2().tolist()).toEqual(powers);
    const tens = powers.filter((power) => power >= 0 && power <= 10);
    expect(
      torch
        .tensor(tens.map((power) => 10 ** power))
        .log10()
        .tolist(),
    ).toEqual(tens);
    expect(torch.tensor([3, -2, 10]).pow(5).tolist()).toEqual([243, -32, 100000]);
    expect([torch.zeros(1).exp().item(), torch.zeros(1).cos().item()]).toEqual([1, 1]);
  });

  test('erfc keeps its digits far into the tail', () => {
    expect_close(torch.tensor([3, 9]).erfc(), [2.2090497e-5, 4.1370317e-37], 0, 1e-4);
  });
});

describe('division', () => {
  test('floors like Python, or truncates like JavaScript', () => {
    for (const dtype of ['int64', 'float32']) {
      const [a, b] = [ints([7, -7, 7, -7], dtype), ints([2, 2, -2, -2], dtype)];
      expect(a.floor_divide(b).tolist()).toEqual([3, -4, -4, 3]);
      expect(a.div(b, { rounding_mode: 'trunc' }).tolist()).toEqual([3, -3, -3, 3]);
      expect(a.remainder(b).tolist()).toEqual([1, 1, -1, -1]);
      expect(a.fmod(b).tolist()).toEqual([1, -1, 1, -1]);
    }
  });

  test.each(['floor_divide_', 'remainder_', 'fmod_'])('%s by an integer zero throws and changes nothing', (name) => {
    const x = ints([6, 7]);
    expect(() => x[name](ints([4, 0]))).toThrow(/by zero/);
    expect(x.tolist()).toEqual([6, 7]);
  });

  test('the one integer quotient that overflows wraps', () => {
    const lowest = torch.tensor([-(2n ** 63n)]);
    expect(lowest.floor_divide(-1).data()[0]).toBe(-(2n ** 63n));
    expect(lowest.remainder(-1).item()).toBe(0);
  });
});

describe('masks and pixels', () => {
  test('a whole number is an int in bit ops', () => {
    const pixels = ints([200, 15], 'uint8');
    expect(pixels.bitwise_and(12)).toMatchObject({ dtype: 'uint8' });
    expect(pixels.bitwise_and(12).tolist()).toEqual([8, 12]);
    expect(pixels.bitwise_left_shift(1).tolist()).toEqual([144, 30]);
    expect(pixels.bitwise_not().tolist()).toEqual([55, 240]);
  });

  test.each([1, 15, 16, 17, 1043])('comparisons, logic and where agree on %i elements', (count) => {
    const values = Array.from({ length: count }, (_, i) => (i % 11 === 5 ? NaN : (i * 7) % 10));
    const x = torch.tensor(values);
    const mask = x.gt(2).logical_and(x.ge(8).logical_not());
    expect(mask.tolist()).toEqual(values.map((value) => value > 2 && value < 8));
    expect(torch.where(mask, x, -1).tolist()).toEqual(values.map((value) => (value > 2 && value < 8 ? value : -1)));
  });
});

test('complex tensors have arithmetic, abs, exp, equality and sums', () => {
  const [a, b] = [complex([3, 4], [0, Math.PI], [1, -2]), complex([1, 2], [2, 0], [1, -2])];
  expect_close(a.mul(b), [-5, 10, 0, 2 * Math.PI, -3, -4]);
  expect_close(a.div(b), [2.2, -0.4, 0, Math.PI / 2, 1, 0]);
  expect_close(a.sub(b).neg().add(1), [-1, -2, 3, -Math.PI, 1, 0]);
  expect_close(a.abs(), [5, Math.PI, Math.sqrt(5)]);
  expect_close(a.exp(), [-13.128783, -15.200784, -1, 0, -1.131204, -2.471727]);
  expect(a.eq(b).tolist()).toEqual([false, false, true]);
  expect_close(b.mean(), [4 / 3, 0]);
});
