// Wrong numbers that come with no error.
import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { signal, with_parameters } from './support.js';

const { nn } = torch;
const F = nn.functional;

describe('packed weights follow', () => {
  const one = () => torch.ones(1);
  const used_linear = () => {
    const linear = with_parameters(new nn.Linear(1, 1), { weight: [2] });
    expect_close(linear.forward(one()), [2]);
    return linear;
  };

  test('a change in place', () => {
    const linear = used_linear();
    linear.weight.fill_(3);
    expect_close(linear.forward(one()), [3]);
  });

  test('a reload', () => {
    const linear = used_linear();
    linear.load_state_dict({ weight: torch.tensor([[3]]), bias: torch.zeros(1) });
    expect_close(linear.forward(one()), [3]);
  });

  test('a change through a tied name', () => {
    const [linear, embedding] = [used_linear(), new nn.Embedding(1, 1)];
    embedding.weight = linear.weight;
    embedding.weight.fill_(3);
    expect_close(linear.forward(one()), [3]);
  });

  test('a change to the bias alone', () => {
    const linear = used_linear();
    linear.bias.fill_(5);
    expect_close(linear.forward(one()), [7]);
  });

  test('a change to a slice of the weight', () => {
    const linear = with_parameters(new nn.Linear(2, 1), { weight: [1, 2] });
    expect_close(linear.forward(torch.ones(2)), [3]);
    linear.weight.index(':', '1:').fill_(10);
    expect_close(linear.forward(torch.ones(2)), [11]);
  });

  test("a change of the weight's strides", () => {
    const [x, weight] = [torch.tensor([1, 10]), torch.tensor([1, 2, 3, 4], { shape: [2, 2] })];
    expect_close(F.linear(x, weight), [21, 43]);
    expect_close(F.linear(x, weight.T), [31, 42]);
  });

  test("a change of a convolution's stride", () => {
    const [x, weight] = [signal(1, 2, 3), signal(2)];
    expect_close(F.conv1d(x, weight), [2, 4, 6]);
    expect_close(F.conv1d(x, weight, { stride: 2 }), [2, 6]);
  });
});

test("a view of a convolution's result is in row-major order, and writes through", () => {
  const conv = with_parameters(new nn.Conv2d(1, 2, 1, { bias: false }), { weight: [1, 10] });
  const result = conv.forward(torch.tensor([[[[1, 2]]]]));
  const view = result.view(1, -1);
  expect(view.tolist()).toEqual([[1, 2, 10, 20]]);
  view.index_put_([0, 1], 7);
  expect(result.tolist()).toEqual([[[[1, 7]], [[10, 20]]]]);
});

describe('NaN passes through', () => {
  test.each(['relu', 'relu6', 'hardtanh'])('%s', (name) => {
    expect_close(F[name](torch.tensor([NaN, 1])), [NaN, 1]);
  });

  test.each([1, 9])('Linear, on %i rows', (rows) => {
    const linear = with_parameters(new nn.Linear(2, 1), {}, 1);
    expect_close(linear.forward(torch.tensor([NaN, 1]).expand(rows, 2)), Array(rows).fill(NaN));
  });

  test('max pooling', () => {
    expect_close(F.max_pool1d(signal(NaN, 1, 1, NaN), 2), [NaN, NaN]);
    expect_close(F.max_pool2d(torch.tensor([NaN, 1]).expand(1, 5, 1, 2), [1, 2]), Array(5).fill(NaN));
  });
});

test('GELU uses erf unless asked for tanh', () => {
  const x = torch.tensor([-3, 1]);
  expect_close(new nn.GELU().forward(x), [-0.00405, 0.841345]);
  expect_close(new nn.GELU('tanh').forward(x), [-0.003637, 0.841192]);
});

test("Hardshrink's zero band includes its ends, and NaN stays", () => {
  expect_close(new nn.Hardshrink().forward(torch.tensor([-0.5, 0.5, 0.6, NaN])), [0, 0, 0.6, NaN]);
});

test('softplus, logsigmoid and log_softmax do not overflow', () => {
  expect_close(F.softplus(torch.tensor([100])), [100]);
  expect_close(F.logsigmoid(torch.tensor([-100])), [-100]);
  expect_close(F.log_softmax(torch.tensor([1000, 0]), 0), [0, -1000]);
});

test.each([
  ['layer_norm', (x) => F.layer_norm(x, [x.size(-1)])],
  ['group_norm', (x) => F.group_norm(x, 1)],
  ['instance_norm', (x) => F.instance_norm(x)],
])('%s keeps its precision far from zero', (_, normalize) => {
  expect_close(normalize(signal(40000, 40001, 40002, 40003)), [-1.34164, -0.44721, 0.44721, 1.34164]);
  expect_close(normalize(torch.full([1, 1, 256], 1234)), Array(256).fill(0));
});

test('a norm keeps the digits of a long row whose first value is an outlier', () => {
  const length = 2 ** 16;
  const row = torch.zeros(length);
  row.index(0).fill_(1234.567);
  const expected = torch.full([length], -1 / Math.sqrt(length - 1));
  expected.index(0).fill_(Math.sqrt(length - 1));
  expect_close(F.layer_norm(row, [length]), expected);
  expect_close(F.group_norm(row.view(1, 4, -1), 1).flatten(), expected);
});

test.each([58, 64])(
  'the first and last bins of %i real samples are real, so that their angle is never -π',
  (length) => {
    const spectra = torch.fft.rfft(torch.randn(20, length));
    expect(spectra.imag.index(':', `::${length / 2}`).data()).toEqual(new Float32Array(40));
  },
);

test('a new module is in eval mode', () => {
  const x = torch.tensor([[1], [3]]);
  expect_close(new nn.BatchNorm1d(1).forward(x), [0.999995, 2.99998]);
  expect(new nn.Dropout(0.99).forward(x).tolist()).toEqual([[1], [3]]);
});

test('a batch norm without running statistics uses the batch in eval mode too', () => {
  const norm = new nn.BatchNorm1d(1, { track_running_stats: false });
  expect_close(norm.forward(torch.tensor([[1], [3]])), [-0.999995, 0.999995]);
});

test.each([-1, 3])('embedding index %i is refused by a table of 3', (index) => {
  expect(() => new nn.Embedding(3, 2).forward(torch.tensor([index], { dtype: 'int64' }))).toThrow(`${index}`);
});
