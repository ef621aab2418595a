// Kernels choose their loops by shape and dtype. PyTorch's own samples are too small to reach most of them.
import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const count_of = (shape) => shape.reduce((a, b) => a * b, 1);
const numbers = (tensor) => Float64Array.from(tensor.data(), Number);
const value_at = (offset) => (offset * 7) % 101;

function sample(shape, dtype) {
  const values = Float32Array.from({ length: count_of(shape) }, (_, offset) => value_at(offset));
  return torch.tensor(values, { shape }).to(dtype);
}

/** The elements of a view of `sample`, found from its strides. */
function by_strides(view) {
  const [shape, strides, start] = [view.shape, view.stride(), view.storage_offset()];
  return new Float64Array(count_of(shape)).map((_, index) => {
    let offset = start;
    for (let dim = shape.length - 1; dim >= 0; index = Math.floor(index / shape[dim--])) {
      offset += (index % shape[dim]) * strides[dim];
    }
    return value_at(offset);
  });
}

function expect_same(tensor, expected) {
  const found = numbers(tensor);
  expect(found.length).toBe(expected.length);
  expect(found.findIndex((value, at) => value !== expected[at])).toBe(-1);
}

const VIEWS = {
  transposed: [[131, 267], (x) => x.t()],
  'few rows, transposed': [[7001, 3], (x) => x.t()],
  'few columns, transposed': [[3, 7001], (x) => x.t()],
  'short runs': [[601, 7, 3], (x) => x.transpose(0, 1)],
  'longer runs': [[11, 53, 37], (x) => x.transpose(0, 1)],
  'a long loop between short ones': [[2, 701, 5, 3], (x) => x.permute(3, 1, 2, 0)],
  'long narrowed rows': [[2, 17003], (x) => x.narrow(1, 2, 17000)],
  'every other element': [[17001, 2], (x) => x.select(1, 1)],
  'a column, expanded a little': [[1201, 1], (x) => x.expand(1201, 3)],
  'a column, expanded a lot': [[601, 1], (x) => x.expand(601, 37)],
  'a row, expanded': [[5], (x) => x.expand(1201, 5)],
};

describe.each(['uint8', 'int32', 'int64', 'float32'])('a view of %s', (dtype) => {
  test.each(Object.entries(VIEWS))('is copied, converted and computed with: %s', (_, [shape, make]) => {
    const view = make(sample(shape, dtype));
    const expected = by_strides(view);
    const other = sample(view.shape, dtype);
    const paired = (combine) => expected.map((value, at) => combine(value_at(at), value));
    expect_same(view.contiguous(), expected);
    expect_same(torch.empty(view.shape, { dtype: dtype === 'int32' ? 'float32' : 'int32' }).copy_(view), expected);
    expect_same(
      other.add(view),
      paired((a, b) => a + b),
    );
    expect_same(other.maximum(view), paired(Math.max));
    expect_same(
      other.lt(view),
      paired((a, b) => a < b),
    );
  });
});

test.each(['int32', 'int64'])('%s elements that round to one float are still told apart', (dtype) => {
  const big = 2 ** 30;
  const x = torch.tensor([big + 1, big + 3, 5, big + 2], { dtype });
  expect([x.amax().item(), x.argmax().item(), x.neg().argmin().item()]).toEqual([big + 3, 1, 1]);
  expect(x.topk(1)[1].tolist()).toEqual([1]);
  expect(x.topk(2)[0].tolist()).toEqual([big + 3, big + 2]);
  expect(x.argsort().tolist()).toEqual([2, 0, 3, 1]);
});

test('a float that int32 cannot hold becomes the nearest that it can', () => {
  const x = torch.tensor([3e9, Infinity, -3e9, NaN, -2.9]);
  const expected = [2 ** 31 - 1, 2 ** 31 - 1, -(2 ** 31), 0, -2];
  expect(x.int().tolist()).toEqual(expected);
  expect(torch.stack([x, x], 1).select(1, 0).int().tolist()).toEqual(expected);
});

test.each(['fft2', 'ifft2', 'rfft2', 'irfft2', 'fftn'])('the result of %s can be viewed as a vector', (name) => {
  const spectrum = torch.fft[name](sample([2, 5, 6], 'float32'));
  expect(spectrum.view(-1).data()).toEqual(spectrum.data());
});

test.each([
  [[7, 50], 1, 50],
  [[7, 200], 1, 5],
  [[300, 7], 0, 5],
  [[300, 7], 0, 40],
])('the largest of %j along %i keep the order of ties (%i of them)', (shape, dim, count) => {
  const x = sample(shape, 'float32').remainder(13);
  const lines = x.movedim(dim, -1).tolist();
  const expected = lines.map((line) => [...line.keys()].sort((a, b) => line[b] - line[a]).slice(0, count));
  expect(x.topk(count, dim)[1].movedim(dim, -1).tolist()).toEqual(expected);
});

test('the one smallest element is not NaN, and the one largest is', () => {
  const x = torch.tensor([2, NaN, 1]);
  expect([true, false].map((largest) => x.topk(1, { largest })[1].item())).toEqual([1, 2]);
});

test.each([[2], [3], [15]])('%i long columns are summed', (columns) => {
  const rows = 1003;
  const sums = new Float64Array(2 * columns);
  for (let at = 0; at < 2 * rows * columns; at += 1)
    sums[(at < rows * columns ? 0 : columns) + (at % columns)] += value_at(at);
  expect_same(sample([2, rows, columns], 'float32').sum(1), sums);
});

test('batch norm scales each of a few adjacent channels', () => {
  const [mean, variance] = [torch.tensor([1, 2, 3]), torch.tensor([1, 4, 16])];
  const result = torch.nn.functional.batch_norm(sample([301, 3], 'float32'), mean, variance, { eps: 1e-12 });
  expect_close(
    result,
    Array.from({ length: 903 }, (_, at) => (value_at(at) - 1 - (at % 3)) / 2 ** (at % 3)),
  );
});

test('folding many windows adds each pixel as often as it was unfolded', () => {
  const { fold, unfold } = torch.nn.functional;
  const options = { dilation: [2, 3], padding: [1, 2], stride: [2, 1] };
  const image = sample([2, 3, 41, 38], 'float32');
  const positions = torch.arange(1, 41 * 38 + 1).float();
  const counts = new Float32Array(41 * 38 + 1);
  for (const position of unfold(positions.view(1, 41, 38), [3, 2], options).data()) counts[position] += 1;
  const expected = numbers(image).map((value, at) => value * counts[1 + (at % (41 * 38))]);
  expect_same(fold(unfold(image, [3, 2], options), [41, 38], [3, 2], options), expected);
});

test('many short rows are summed', () => {
  const sums = new Float64Array(257).map((_, row) => value_at(3 * row) + value_at(3 * row + 1) + value_at(3 * row + 2));
  expect_same(sample([257, 3], 'float32').sum(1), sums);
});

test('fmod is exact for quotients of every size', () => {
  torch.manual_seed(1);
  const scales = torch.linspace(-2, 28, 20_000).exp2();
  const divisors = torch.randn(20_000);
  const right = divisors.data();
  for (const dividends of [torch.randn(20_000).mul(scales), divisors.mul(scales.round())]) {
    expect_same(
      dividends.fmod(divisors),
      dividends.data().map((left, at) => left % right[at]),
    );
  }
});
