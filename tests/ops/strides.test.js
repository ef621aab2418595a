// A result's strides decide which views it allows. The expected ones are PyTorch's.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

test.each(['gt', 'ge', 'lt', 'le'])('%s follows its first operand', (name) => {
  const [rows, columns] = [torch.ones(3, 4), torch.ones(4, 3).t()];
  expect(rows[name](columns).stride()).toEqual([4, 1]);
  expect(columns[name](rows).stride()).toEqual([1, 3]);
});

test('a pad that only crops keeps the order, in a copy', () => {
  const input = torch.arange(12).view(3, 4).t();
  const cropped = nn.functional.pad(input, [-1, 0, 0, -1]);
  input.zero_();
  expect(cropped.stride()).toEqual([1, 3]);
  expect(cropped.t().view(-1).tolist()).toEqual([4, 5, 6, 8, 9, 10]);
});

test.each(['reflect', 'replicate'])('a %s pad of an unbatched volume stays channels-last', (mode) => {
  const input = torch.ones(3, 5, 5, 3).permute(0, 3, 1, 2);
  expect(nn.functional.pad(input, [1, 1, 1, 1, 1, 1], mode).stride()).toEqual([245, 1, 35, 5]);
});

test.each([
  ['fftn', [-1, -2], [12, 3, 1]],
  ['ifftn', [2, 0, 1], [12, 3, 1]],
  ['rfftn', [1, 0, 2], [8, 2, 1]],
  ['rfftn', [2, 1, 0], [1, 6, 2]],
  ['ihfftn', [2, 1, 0], [12, 3, 1]],
])('%s over %j has the strides %j', (name, dim, strides) => {
  expect(torch.fft[name](torch.ones(3, 4, 3), { dim }).stride()).toEqual(strides);
});
