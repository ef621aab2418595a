// Each convolution kernel, at sizes that reach its blocks and edges, against sums in double precision.
import * as torch from 'torchlet';
import { beforeEach, describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const F = torch.nn.functional;

beforeEach(() => torch.manual_seed(0));

const product = (sizes) => sizes.reduce((all, size) => all * size, 1);
const filters = (...shape) => torch.randn(shape).div(Math.sqrt(product(shape.slice(1))));

/** Every index of an array of this shape, in order. */
const indices = (shape) =>
  shape.reduce((all, size) => all.flatMap((outer) => Array.from({ length: size }, (_, at) => [...outer, at])), [[]]);

/** Pairs of a tap and the position under it, for each window over `sizes`. */
function windows(counts, sizes, kernel, { stride = 1, padding = 0, dilation = 1 }) {
  const taps = indices(kernel);
  const flat = (place) =>
    place.reduce((at, own, axis) => (own >= 0 && own < sizes[axis] ? at * sizes[axis] + own : NaN), 0);
  return indices(counts).map((window) =>
    taps
      .map((tap, index) => [index, flat(tap.map((own, axis) => window[axis] * stride - padding + own * dilation))])
      .filter(([, position]) => position >= 0),
  );
}

/** A convolution or its transpose from the definition, for a result of that shape. */
function by_definition(shape, input, weight, bias, settings, is_transposed) {
  const [wide, narrow] = is_transposed ? [shape, input.shape] : [input.shape, shape];
  const [count, depth, ...kernel] = weight.shape;
  const [x, w, b] = [input.data(), weight.data(), bias.data()];
  const [wide_size, narrow_size, taps] = [wide.slice(2), narrow.slice(2), kernel].map(product);
  const pairs = windows(narrow.slice(2), wide.slice(2), kernel, settings);

  const y = Float64Array.from(
    { length: product(shape) },
    (_, at) => b[Math.floor(at / product(shape.slice(2))) % shape[1]],
  );
  for (const [sample, filter, step] of indices([shape[0], count, depth])) {
    const channel = Math.floor(filter / (count / (settings.groups ?? 1))) * depth + step;
    const [under, over] = [(sample * wide[1] + channel) * wide_size, (sample * count + filter) * narrow_size];
    const first = (filter * depth + step) * taps;
    for (let window = 0; window < narrow_size; window += 1) {
      for (const pair of pairs[window]) {
        if (is_transposed) y[under + pair[1]] += x[over + window] * w[first + pair[0]];
        else y[over + window] += x[under + pair[1]] * w[first + pair[0]];
      }
    }
  }
  return new Float32Array(y);
}

function expect_right(input, weight, settings, is_transposed = false) {
  const bias = torch.randn(is_transposed ? weight.shape[1] * (settings.groups ?? 1) : weight.shape[0]);
  const result = F[`conv${is_transposed ? '_transpose' : ''}${weight.dim() - 2}d`](input, weight, bias, settings);
  expect_close(result, by_definition(result.shape, input, weight, bias, settings, is_transposed));
}

test.each([
  ['3 x 3 in several blocks of tiles', [2, 18, 25, 27], [20, 18, 3, 3], { padding: 1 }],
  ['3 x 3 on a small map', [1, 130, 7, 7], [27, 130, 3, 3], { padding: 1 }],
  ['3 x 3 with no padding', [1, 33, 14, 17], [16, 33, 3, 3], {}],
  ['3 x 3 with wide padding', [1, 24, 9, 10], [24, 24, 3, 3], { padding: 4 }],
  ['dilated 3 x 3', [1, 32, 23, 25], [17, 32, 3, 3], { padding: 3, dilation: 3 }],
  ['grouped 3 x 3', [1, 57, 16, 15], [63, 19, 3, 3], { padding: 1, groups: 3 }],
  ['3 x 3 x 3', [2, 10, 3, 8, 12], [16, 10, 3, 3, 3], { padding: 1 }],
  ['strided, in several blocks of pixels', [2, 3, 37, 35], [21, 3, 5, 5], { padding: 2, stride: 2 }],
  ['pointwise, in several blocks of columns', [1, 300, 7, 7], [250, 300, 1, 1], {}],
  ['1-d with one filter', [1, 1, 700], [1, 1, 101], {}],
  ['few channels on long lines', [2, 2, 1100], [6, 1, 7], { padding: 18, dilation: 6, groups: 2 }],
  ['few channels, strided', [2, 3, 9, 101], [2, 3, 3, 3], { padding: 1, stride: 2 }],
  ['few channels in a volume', [1, 2, 5, 4, 35], [3, 2, 2, 2, 2], { dilation: 2 }],
  ['pointwise from two channels', [2, 2, 7, 9], [11, 2, 1, 1], {}],
  ['1-d depthwise in several pieces', [1, 9, 601], [9, 1, 5], { padding: 1, stride: 2, groups: 9 }],
  ['few outputs', [1, 9, 13, 15], [3, 9, 3, 3], { padding: 1 }],
  ['5 x 5 depthwise', [1, 43, 7, 13], [43, 1, 5, 5], { padding: 2, groups: 43 }],
  ['strided depthwise on a large map', [1, 70, 64, 63], [70, 1, 3, 3], { padding: 1, stride: 2, groups: 70 }],
])('%s', (_, input, weight, settings) => expect_right(torch.randn(input), filters(...weight), settings));

test.each([
  ['in several bands', [2, 6, 19, 21], [6, 20, 4, 4], { padding: 1, stride: 2 }],
  ['grouped and dilated', [1, 6, 300], [6, 30, 7], { stride: 3, dilation: 2, groups: 2 }],
  ['pointwise and depthwise', [2, 5, 6, 7], [5, 2, 1, 1], { groups: 5 }],
  ['depthwise', [1, 37, 150], [37, 1, 12], { stride: 2, groups: 37 }],
])('transposed, %s', (_, input, weight, settings) =>
  expect_right(torch.randn(input), filters(...weight), settings, true),
);

describe("Winograd's 3 x 3", () => {
  const SHAPE = [1, 32, 18, 19];
  const PLACES = [
    [0, 3, 0, 0],
    [0, 31, 6, 7],
    [0, 8, 12, 3],
    [0, 0, 17, 18],
  ];
  const expect_right_for = (input, weight = filters(20, 32, 3, 3)) => expect_right(input, weight, { padding: 1 });

  test.each([NaN, Infinity, -Infinity, 1e38, 1e8, 1e4, 100])('keeps %s in the input to its own windows', (value) => {
    const input = torch.randn(SHAPE);
    for (const place of PLACES) input.index_put_(place, value);
    expect_right_for(input);
  });

  test.each([NaN, Infinity])('keeps %s in a filter to its own channel', (value) => {
    const weight = filters(20, 32, 3, 3);
    weight.index_put_([9, 4, 0, 2], value);
    expect_right(torch.randn(SHAPE), weight, {});
  });

  test('is within the tolerance on large values, and far from zero', () => {
    expect_right_for(torch.randn(SHAPE).mul(10));
    expect_right_for(torch.randn(SHAPE).add(10));
  });

  test('is within the tolerance when channels differ in scale', () => {
    const scales = torch.linspace(-10, 10, 32).exp().view(32, 1, 1);
    expect_right_for(torch.randn(SHAPE).mul(scales), filters(20, 32, 3, 3).div(scales));
  });

  test('gives the bias where the input is zero, beside large values', () => {
    const input = torch.rand(SHAPE).mul(1e4);
    input.index('...', ':10').zero_();
    expect_right_for(input, filters(20, 32, 3, 3).abs());
  });

  /** Ordinary values, but for `pixel` at every seventh row and column. */
  function with_outliers(pixel) {
    const input = torch.randn(SHAPE);
    input.index('...', '::7', '::7').copy_(pixel.view(32, 1, 1));
    return input;
  }
  const twice = (half) => torch.cat([half, half]);
  const cancelling = (half) => torch.cat([half, half.neg()], 1);
  const zero_sum = (weight) => weight.sub(weight.mean([1, 2, 3], true));

  describe.each([30, 1e4, 1e8])('at a size of %f, is within the tolerance for', (size) => {
    test.each([
      ['large values', () => [torch.randn(SHAPE).mul(size), filters(20, 32, 3, 3)]],
      ['an offset', () => [torch.randn(SHAPE).add(size), filters(20, 32, 3, 3)]],
      ['an offset that the filters cancel', () => [torch.randn(SHAPE).add(size), zero_sum(filters(20, 32, 3, 3))]],
      ['large pixels', () => [with_outliers(torch.randn(32).mul(size)), filters(20, 32, 3, 3)]],
      [
        'large pixels whose channels cancel',
        () => [with_outliers(twice(torch.randn(16)).mul(size)), cancelling(filters(20, 16, 3, 3))],
      ],
      [
        'large pixels whose sum grows and then cancels',
        () => [with_outliers(twice(torch.rand(16)).mul(size)), cancelling(filters(20, 16, 3, 3).abs())],
      ],
    ])('%s', (_, make) => {
      const [input, weight] = make();
      expect_right(input, weight, {});
    });
  });

  test('gives exactly zero where a window holds only zeros, as a mask needs', () => {
    const mask = torch.rand(1, 1, 18, 19).lt(0.1).float();
    const counts = F.conv2d(mask.expand(SHAPE), torch.full([16, 32, 3, 3], 0.01), { padding: 1 });
    expect(counts.ne(0).equal(F.max_pool2d(mask, 3, 1, 1).ne(0).expand(counts.shape))).toBe(true);
  });

  test.each([
    ['a volume', [2, 10, 3, 8, 12], [16, 10, 3, 3, 3], { padding: 1 }],
    ['a dilation', [1, 32, 23, 25], [17, 32, 3, 3], { padding: 3, dilation: 3 }],
    ['groups', [1, 57, 16, 15], [63, 19, 3, 3], { padding: 1, groups: 3 }],
  ])('keeps a huge value to its own windows with %s', (_, shape, weight, settings) => {
    const input = torch.randn(shape);
    input.index(-1, -1, '...', 5, 6).fill_(1e8);
    expect_right(input, filters(...weight), settings);
  });

  test.each(['reflect', 'circular'])('pads by %s', (padding_mode) => {
    const layer = new torch.nn.Conv2d(32, 16, 3, { padding: 1, padding_mode });
    const input = torch.randn(SHAPE);
    const result = layer.forward(input);
    const padded = F.pad(input, [1, 1, 1, 1], padding_mode);
    expect_close(result, by_definition(result.shape, padded, layer.weight, layer.bias, {}, false));
    expect(result.shape).toEqual([1, 16, 18, 19]);
  });
});
