// Convolution, pooling, normalising and resizing: what the comparison with PyTorch cannot see.
import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const { nn } = torch;
const F = nn.functional;
const HUGE = 2 ** 31 - 1;

const ramp = (...shape) =>
  torch
    .arange(shape.reduce((product, size) => product * size))
    .float()
    .mul(0.37)
    .sin()
    .view(shape);

/** A convolution as a product with the unfolded input, which shares no kernel with it. */
function by_unfolding(x, weight, bias, { stride, padding, groups }) {
  const [outputs, , ...kernel] = weight.shape;
  const patches = F.unfold(x, kernel, { stride, padding }).unflatten(1, [groups, -1]);
  const products = weight.view(groups, outputs / groups, -1).matmul(patches);
  return products.flatten(1, 2).add(bias.unsqueeze(1));
}

describe.each([
  ['pointwise', 6, 11, 1, { stride: 1, padding: 0, groups: 1 }],
  ['dense', 5, 11, 3, { stride: 2, padding: 1, groups: 1 }],
  ['few-output', 7, 3, 3, { stride: 1, padding: 1, groups: 1 }],
  ['grouped', 6, 15, 2, { stride: 1, padding: 2, groups: 3 }],
  ['3 x 3 depthwise', 7, 7, 3, { stride: 1, padding: 1, groups: 7 }],
  ['strided 3 x 3 depthwise', 7, 7, 3, { stride: 2, padding: 1, groups: 7 }],
  ['multiplying 5 x 5 depthwise', 5, 10, 5, { stride: 1, padding: 2, groups: 5 }],
])('a %s convolution', (_, inputs, outputs, kernel, settings) => {
  const make = () => [ramp(2, inputs, 9, 11), ramp(outputs, inputs / settings.groups, kernel, kernel)];

  test('is a product with the patches', () => {
    const [x, weight] = make();
    const bias = ramp(outputs);
    expect_close(F.conv2d(x, weight, bias, settings).flatten(2), by_unfolding(x, weight, bias, settings));
  });

  test('has conv_transpose2d as its adjoint', () => {
    const [x, weight] = make();
    const forward = F.conv2d(x, weight, null, settings);
    const y = ramp(...forward.shape);
    const backward = F.conv_transpose2d(y, weight, null, settings);
    expect_close(backward.mul(x).mean(), forward.mul(y).sum().div(x.numel()));
  });

  test('spreads a NaN no further than its windows and its group', () => {
    const [x, weight] = make();
    x.index_put_([0, inputs - 1, 4, 4], NaN);
    const reached = by_unfolding(x, weight, torch.zeros(outputs), settings).isnan();
    expect(F.conv2d(x, weight, null, settings).flatten(2).isnan().tolist()).toEqual(reached.tolist());
  });
});

test('one weight serves a convolution and its transpose, and both see it change', () => {
  const weight = torch.tensor([1, 2, 3, 4], { shape: [2, 2, 1] });
  const x = torch.tensor([[1], [10]]);
  const both = () => [F.conv1d(x, weight), F.conv_transpose1d(x, weight)].flatMap((y) => y.flatten().tolist());
  expect(both()).toEqual([21, 43, 31, 42]);
  weight.mul_(2);
  expect(both()).toEqual([42, 86, 62, 84]);
});

test('an image permuted from height, width, channels can be viewed that way again', () => {
  const model = new nn.Sequential(new nn.Conv2d(3, 4, 1), new nn.BatchNorm2d(4), new nn.MaxPool2d(2));
  const y = model.forward(ramp(1, 4, 6, 3).permute(0, 3, 1, 2));
  expect(y.permute(0, 2, 3, 1).view(-1).shape).toEqual([24]);
});

test('group norm keeps the variance of channels-last values far from zero', () => {
  const spread = new nn.Conv1d(1, 4, 1);
  spread.weight.fill_(1);
  spread.bias.fill_(40000);
  const steps = Array.from({ length: 200 }, (_, at) => at % 2);
  const y = F.group_norm(spread.forward(torch.tensor([[steps]])), 2, { eps: 0 });
  expect_close(y, Array(4).fill(steps.map((step) => 2 * step - 1)));
});

test('a pool gives indices when asked in any way', () => {
  const x = torch.tensor([[1, 5, 7, 2]]);
  for (const [maxima, indices] of [
    new nn.MaxPool1d(2, { return_indices: true }).forward(x),
    new nn.MaxPool1d(2).forward_with_indices(x),
    F.max_pool1d(x, 2, { return_indices: true }),
    F.adaptive_max_pool1d_with_indices(x, 2),
  ]) {
    expect([maxima.tolist(), indices.tolist()]).toEqual([[[5, 7]], [[1, 2]]]);
  }
});

test("a pool's stride defaults to its kernel's size", () => {
  expect(new nn.MaxPool2d(3).stride).toBe(3);
  expect(new nn.AvgPool1d(3).stride).toEqual([3]);
});

test('grid_sample pads with zeros even beside a NaN', () => {
  const grid = torch.tensor([5, 5, 0.5, 0.5], { shape: [1, 1, 2, 2] });
  expect_close(F.grid_sample(torch.tensor([NaN, 1, 2, 3], { shape: [1, 1, 2, 2] }), grid), [0, 3]);
});

test.each([
  ['conv2d padding', (x) => F.conv2d(x, x, { padding: HUGE })],
  ['conv2d dilation', (x) => F.conv2d(x, x, { dilation: HUGE })],
  ['conv_transpose2d stride', (x) => F.conv_transpose2d(x, x, { stride: HUGE })],
  ['max_pool2d kernel', (x) => F.max_pool2d(x, HUGE)],
  ['adaptive_avg_pool2d size', (x) => F.adaptive_avg_pool2d(x, HUGE)],
  ['max_unpool2d index', (x) => F.max_unpool2d(x, torch.full(x.shape, 16, { dtype: 'int64' }), 2)],
  ['interpolate size', (x) => F.interpolate(x, HUGE)],
  ['interpolate factor', (x) => F.interpolate(x, { scale_factor: Infinity })],
  ['interpolate NaN', (x) => F.interpolate(x, { scale_factor: NaN })],
  ['unfold padding', (x) => F.unfold(x, 1, { padding: 2 ** 29 })],
  ['fold size', (x) => F.fold(x.view(1, 4, 1), HUGE, 2, { stride: HUGE })],
  ['pixel_shuffle factor', (x) => F.pixel_shuffle(x, HUGE)],
  ['affine_grid size', () => F.affine_grid(torch.ones(1, 2, 3), [1, 1, HUGE, HUGE])],
])('an impossible %s is an ordinary error', (_, call) => {
  expect(() => call(torch.ones(1, 1, 2, 2))).toThrow(/^\w+: /);
});

test("a dilated max-pool window that misses the data has PyTorch's index, which is beyond it", () => {
  const [maxima, indices] = F.max_pool2d(ramp(1, 1, 3, 2), 2, 1, 1, [1, 3], { return_indices: true });
  expect(maxima.flatten().tolist()).toEqual(Array(4).fill(-Infinity));
  expect(indices.flatten().tolist()).toEqual([2, 2, 4, 6]);
});

test('an empty batch has an empty affine grid, which only the functional form refuses', () => {
  const [theta, size] = [torch.ones(0, 2, 3), [0, 1, 2, 2]];
  expect(torch.affine_grid_generator(theta, size, false).shape).toEqual([0, 2, 2, 2]);
  expect(() => F.affine_grid(theta, size, false)).toThrow(/positive/);
});

test('padding may crop a transposed convolution to nothing', () => {
  const result = F.conv_transpose2d(torch.ones(2, 1, 1, 3), torch.ones(1, 1, 2, 2), { padding: 1 });
  expect(result.shape).toEqual([2, 1, 0, 2]);
});
