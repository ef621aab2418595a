import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { beforeEach, describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const COUNT = 40_000;
const F = nn.functional;

beforeEach(() => torch.manual_seed(7));

/** The Kolmogorov-Smirnov test, at a level that a right sampler fails once in 100,000 seeds. */
function expect_distribution(tensor, cumulative) {
  const values = tensor.data().sort();
  const gap = values.reduce((most, x, i) => Math.max(most, Math.abs(cumulative(x) - (i + 0.5) / values.length)), 0);
  expect(gap).toBeLessThan(2.5 / Math.sqrt(values.length));
}

/** Each class comes up within five standard errors of its probability. */
function expect_frequencies(tensor, probabilities) {
  const draws = Array.from(tensor.data(), Number);
  expect(draws.every((draw) => draw in probabilities)).toBe(true);
  for (const [index, p] of probabilities.entries()) {
    const share = draws.filter((draw) => draw === index).length / draws.length;
    expect(Math.abs(share - p), `class ${index}`).toBeLessThanOrEqual(5 * Math.sqrt((p * (1 - p)) / draws.length));
  }
}

const uniform = (low, high) => (x) => (x - low) / (high - low);
// Page's approximation, within 2e-4.
const normal = (mean, deviation) => (x) => {
  const z = (x - mean) / deviation;
  return (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (z + 0.044715 * z ** 3))) / 2;
};

describe('random ops', () => {
  test('follow their continuous distributions', () => {
    expect_distribution(torch.rand_like(torch.empty(COUNT)), uniform(0, 1));
    expect_distribution(torch.empty(COUNT).uniform_(-3, 5), uniform(-3, 5));
    expect_distribution(torch.randn_like(torch.empty(COUNT)), normal(0, 1));
    expect_distribution(torch.normal(2, 3, [COUNT]), normal(2, 3));
    expect_distribution(torch.normal(torch.full([COUNT], 2), 0.5), normal(2, 0.5));
    expect_distribution(torch.empty(COUNT).exponential_(4), (x) => 1 - Math.exp(-4 * x));
  });

  test('give normal numbers that do not depend on their neighbours', () => {
    expect_distribution(torch.randn(COUNT, 4).sum(1), normal(0, 2));
    expect_distribution(torch.randn(COUNT, 2).square().sum(1), (x) => 1 - Math.exp(-x / 2));
  });

  test('follow their discrete distributions', () => {
    expect_frequencies(torch.randint(-2, 3, [COUNT]).add(2), Array(5).fill(0.2));
    expect_frequencies(torch.full([COUNT], 0.3).bernoulli(), [0.7, 0.3]);
    expect_frequencies(torch.multinomial(torch.tensor([0, 1, 0, 3, 0]), COUNT, true), [0, 0.25, 0, 0.75, 0]);
    const logits = torch.tensor([1, 3, 4]).log().expand(COUNT, 3);
    expect_frequencies(F.gumbel_softmax(logits, { hard: true }).argmax(1), [1 / 8, 3 / 8, 4 / 8]);
  });

  test('draw without replacement in proportion to the weights that are left', () => {
    const [first, second] = torch.multinomial(torch.tensor([1, 0, 1, 2]).expand(COUNT, 4), 2).unbind(1);
    expect(first.eq(second).any().item()).toBe(false);
    expect_frequencies(first, [1 / 4, 0, 1 / 4, 1 / 2]);
    expect_frequencies(second, [1 / 3, 0, 1 / 3, 1 / 3]);
  });

  test('give every permutation equally often', () => {
    const orders = ['012', '021', '102', '120', '201', '210'];
    const draws = Array.from({ length: 6000 }, () => orders.indexOf(torch.randperm(3).tolist().join('')));
    expect_frequencies(torch.tensor(draws), Array(6).fill(1 / 6));
  });

  test('repeat after the same seed, and only then', () => {
    const first = torch.randn(5).tolist();
    expect(torch.randn(5).tolist()).not.toEqual(first);
    torch.manual_seed(7);
    expect(torch.randn(5).tolist()).toEqual(first);
  });

  test.each([[[0, 0]], [[1, -1]], [[-1, -2]], [[1, NaN]], [[1, Infinity]]])('refuse the weights %j', (weights) => {
    expect(() => torch.multinomial(torch.tensor(weights), 1)).toThrow(/weights must be/);
  });
});

describe('in training', () => {
  test('dropout zeroes a share p and scales the rest', () => {
    expect_frequencies(new nn.Dropout(0.75).train().forward(torch.ones(COUNT)), [0.75, 0, 0, 0, 0.25]);
  });

  test.each([
    ['Dropout1d', [4000, 3], 1],
    ['Dropout1d', [40, 100, 3], 2],
    ['Dropout2d', [40, 100, 2, 2], 2],
    ['Dropout3d', [4000, 2, 1, 2], 1],
    ['Dropout3d', [40, 100, 2, 1, 2], 2],
  ])('%s drops whole channels of %j', (name, shape, first_shared) => {
    const channels = new nn[name](0.5).train().forward(torch.ones(shape)).flatten(first_shared);
    expect_frequencies(channels.mean(-1), [0.5, 0, 0.5]);
  });

  test.each(['AlphaDropout', 'FeatureAlphaDropout'])('%s keeps a mean of 0 and a variance of 1', (name) => {
    const input = torch.randn(400, 400, 2);
    const output = new nn[name](0.3).train().forward(input);
    expect_close(torch.stack(torch.var_mean(output)), [1, 0], 0.015, 0);
    expect_frequencies(output.isclose(torch.tensor(-1.0595), { atol: 1e-4 }), [0.7, 0.3]);
  });

  test('RReLU draws a slope for each negative element', () => {
    expect_distribution(new nn.RReLU(0.1, 0.4).train().forward(torch.full([COUNT], -1)), uniform(-0.4, -0.1));
  });
});

describe('nn.init', () => {
  // fan_in is 500 and fan_out is 1000.
  const weight = () => torch.empty(100, 50, 2, 5);
  const symmetric = (bound) => uniform(-bound, bound);

  test('scales weights by their fans and the gain', () => {
    expect_distribution(nn.init.xavier_uniform_(weight(), 2), symmetric(2 * Math.sqrt(6 / 1500)));
    expect_distribution(nn.init.xavier_normal_(weight()), normal(0, Math.sqrt(2 / 1500)));
    expect_distribution(nn.init.kaiming_uniform_(weight(), Math.sqrt(5)), symmetric(1 / Math.sqrt(500)));
    expect_distribution(nn.init.kaiming_normal_(weight(), 0, 'fan_out', 'relu'), normal(0, Math.sqrt(2 / 1000)));
  });

  test('trunc_normal_ is a normal distribution between its bounds', () => {
    const whole = normal(1, 2);
    const cumulative = (x) => (whole(x) - whole(-1)) / (whole(2) - whole(-1));
    expect_distribution(nn.init.trunc_normal_(weight(), 1, 2, -1, 2), cumulative);
    expect_distribution(nn.init.trunc_normal_(weight(), { std: 0.02 }), normal(0, 0.02));
  });

  test.each([[[40, 40]], [[5, 3, 4]], [[30, 7]]])('orthogonal_ makes %j orthogonal', (shape) => {
    const matrix = nn.init.orthogonal_(torch.empty(shape), 3).flatten(1);
    const wide = matrix.size(0) <= matrix.size(1) ? matrix : matrix.T;
    expect_close(wide.matmul(wide.T), torch.eye(wide.size(0)).mul(9));
  });

  test('dirac_ makes a convolution pass its input on, even one that has run before', () => {
    const conv = new nn.Conv1d(4, 4, 3, { padding: 1, groups: 2, bias: false });
    const input = torch.randn(1, 4, 6);
    conv.forward(input);
    nn.init.dirac_(conv.weight, 2);
    expect_close(conv.forward(input), input);
  });
});
