import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const SHAPE = [2, 19, 3, 6];

/** The same elements, stored in different ways. */
const LAYOUTS = {
  contiguous: (x) => x,
  permuted: (x) => x.permute(3, 1, 0, 2).contiguous().permute(2, 1, 3, 0),
  strided: (x) => torch.stack([x, x.neg()], -1).select(-1, 0),
  'channels-last': (x) => torch.conv2d(x, torch.ones(SHAPE[1], 1, 1, 1), { groups: SHAPE[1] }),
};

/** Small whole numbers with many ties, so that sums are exact. */
const sample = () =>
  torch
    .arange(SHAPE.reduce((a, b) => a * b))
    .square()
    .remainder(23)
    .sub(11)
    .float()
    .view(SHAPE);

/** Each line along `dims`, as an array. */
function lines(x, dims) {
  const last = x.movedim(
    dims,
    dims.map((_, i) => i - dims.length),
  );
  return last
    .reshape(
      -1,
      dims.reduce((count, dim) => count * SHAPE[dim], 1),
    )
    .tolist();
}

const total = (line) => line.reduce((a, b) => a + b);
const ranks = (line) => [...line.keys()].sort((a, b) => line[b] - line[a]);

describe.each(Object.entries(LAYOUTS))('on a %s tensor', (_, store) => {
  test.each([[[0]], [[1]], [[3]], [[2, 3]], [[0, 2, 3]], [[1, 3]], [[0, 1, 2, 3]]])('reduces over %j', (dims) => {
    const expected = lines(sample(), dims);
    const sum = store(sample()).sum(dims);
    expect(sum.shape).toEqual(SHAPE.filter((_, dim) => !dims.includes(dim)));
    expect(sum.is_contiguous()).toBe(true);
    expect_close(sum, expected.map(total));
    expect_close(
      store(sample()).amin(dims),
      expected.map((line) => Math.min(...line)),
    );
    expect_close(
      store(sample()).norm(2, dims),
      expected.map((line) => Math.hypot(...line)),
    );
  });

  test.each([0, 1, 2, 3])('ranks, accumulates and normalises along %i', (dim) => {
    const expected = lines(sample(), [dim]);
    const along = (result) => result.movedim(dim, -1);
    expect_close(
      store(sample()).argmax(dim),
      expected.map((line) => ranks(line)[0]),
    );
    expect_close(along(store(sample()).argsort(dim, true)), expected.map(ranks));
    expect_close(
      along(store(sample()).topk(2, dim)[1]),
      expected.map((line) => ranks(line).slice(0, 2)),
    );
    expect_close(
      along(store(sample()).cumsum(dim)),
      expected.map((line) => line.map((_, i) => total(line.slice(0, i + 1)))),
    );
    expect_close(
      along(store(sample()).softmax(dim)),
      expected.map((line) => line.map((x) => Math.exp(x) / total(line.map(Math.exp)))),
    );
  });
});

test('a long sum does not drift, along rows or down columns', () => {
  const count = 3_000_001;
  expect_close(torch.full([count], 0.1).sum(), [count / 10], 0, 1e-5);
  expect_close(torch.full([count, 2], 0.1).sum(0), [count / 10, count / 10], 0, 1e-5);
});

test('the variance of values far from zero keeps its digits', () => {
  expect_close(torch.tensor([40000, 40001, 40002, 40003]).var(), [5 / 3]);
});

test('the first NaN wins a maximum or a minimum, wherever it is', () => {
  for (let at = 0; at < 37; at += 1) {
    const x = torch.tensor(Array.from({ length: 38 }, (_, i) => (i === at || i === 37 ? NaN : i)));
    expect([x.max().item(), x.argmax().item(), x.argmin().item()]).toEqual([NaN, at, at]);
    expect(torch.stack([x, x], 1).argmin(0).tolist()).toEqual([at, at]);
  }
});

test('a long sort is stable, with NaN last and the two zeros equal', () => {
  const kinds = [NaN, 0, -1.5, Infinity, -0, 1e-40, -Infinity, 3];
  const values = Array.from({ length: 500 }, (_, i) => kinds[(i * i + (i >> 2)) % kinds.length]);
  const is_after = (a, b) => a > b || (Number.isNaN(a) && !Number.isNaN(b));
  const expected = [...values.keys()].sort((a, b) => is_after(values[a], values[b]) - is_after(values[b], values[a]));
  expect(torch.tensor(values).argsort().tolist()).toEqual(expected);
});

test('an empty dimension has a sum and a product, but no maximum', () => {
  const x = torch.zeros(2, 0);
  expect([x.sum(1).tolist(), x.prod(1).tolist(), x.all(1).tolist()]).toEqual([
    [0, 0],
    [1, 1],
    [true, true],
  ]);
  expect(x.amax(0).shape).toEqual([0]);
  expect(() => x.argmax(1)).toThrow(/empty dimension/);
});

test.each([1e-21, 1e-25, 1e-35])('the standard deviation of values near %d does not vanish', (size) => {
  const scales = torch.tensor([size, 1]);
  const deviations = torch.tensor([1, 3, 5]).mul(scales.unsqueeze(1)).std(1);
  expect(deviations.div(scales).tolist()).toEqual([expect.closeTo(2, 5), 2]);
});
