// Float products large enough for the paths that only weights outside the cache take.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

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
