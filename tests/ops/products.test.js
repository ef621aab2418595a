// Float products large enough for the paths that only weights outside the cache take.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

test.each([
  [4, 512, 520],
  [7, 601, 443],
  [10, 4096, 67],
  [5, 4097, 67],
  [259, 513, 515],
])('%i rows of %i to %i give what each row gives alone', (rows, inputs, outputs) => {
  const layer = new nn.Linear(inputs, outputs);
  const input = torch.randn(rows, inputs);
  const output = layer.forward(input);
  expect(output.equal(torch.stack(input.unbind().map((row) => layer.forward(row))))).toBe(true);
  expect_close(output.index(-1), layer.weight.mul(input.index(-1)).sum(1).add(layer.bias));
});

test.each([1, 5])('a very deep product of %i rows does not drift from its exact value', (rows) => {
  const depth = 2 ** 18 + 3;
  const input = torch.full([rows, depth], 0.1);
  const weight = torch.ones(2, depth);
  const exact = Math.fround(0.1) * depth;
  expect_close(nn.functional.linear(input, weight, torch.full([2], 500)), torch.full([rows, 2], exact + 500));
  expect_close(input.matmul(weight.t().contiguous()), torch.full([rows, 2], exact));
  expect_close(input.mv(weight.index(0)), torch.full([rows], exact));
});

describe.each([1, 2])('a very deep convolution in %i groups', (groups) => {
  const channels = 2 ** 15 + 1;
  // Each half of each group has a level of its own.
  const levels = Array.from({ length: groups }, (_, group) => [0.1 + group, 0.3 + group].map(Math.fround));
  const counts = [2 ** 14 - 5, 2 ** 14 + 6];
  const sample = () =>
    torch.cat(
      levels.flatMap((own) => own.map((level, half) => torch.full([1, counts[half], 6], level))),
      1,
    );
  const expected = (taps) =>
    torch
      .tensor(levels.map(([first, second]) => (first * counts[0] + second * counts[1]) * taps + 500))
      .repeat_interleave(8)
      .view(1, -1, 1);
  const bias = () => torch.full([8 * groups], 500);

  test('does not drift from its exact value', () => {
    const output = nn.functional.conv1d(sample(), torch.ones(8 * groups, channels, 3), bias(), { groups });
    expect_close(output, expected(3).expand(1, -1, 4));
  });

  test('does not drift when transposed', () => {
    const weight = torch.ones(channels * groups, 8, 2);
    const output = nn.functional.conv_transpose1d(sample(), weight, bias(), { stride: 2, groups });
    expect_close(output, expected(1).expand(1, -1, 12));
  });
});
