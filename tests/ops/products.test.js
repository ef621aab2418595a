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
