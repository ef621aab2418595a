// What layers compute with int8 weights.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { beforeEach, describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { read_file } from '../support/files.js';
import { error_of, int8_keys, int8_linear, rounded_weight, wave } from './rounding.js';

const quantized = (module) => torch.quantize_dynamic(module, { inplace: false });
const first_of = (output) => (output instanceof torch.Tensor ? output : first_of(output[0]));

beforeEach(() => torch.manual_seed(0));

describe('Linear', () => {
  test.each([
    [1, 1, 1],
    [1, 7, 3],
    [2, 8, 8],
    [3, 17, 9],
    [5, 33, 23],
    [7, 100, 61],
    [4, 1500, 400],
    [8, 9, 4],
    [11, 1500, 189],
    [301, 40, 13],
  ])('%i rows of %i to %i are the product of the rounded factors', (rows, inputs, outputs) => {
    for (const bias of [true, false]) {
      const layer = new nn.Linear(inputs, outputs, bias);
      const input = torch.randn(rows, inputs).mul(torch.rand(rows, 1).mul(3)).add(torch.randn(rows, 1));
      expect_close(quantized(layer).forward(input), int8_linear(input, layer.weight, layer.bias));
    }
  });

  test('the extremes of both factors neither saturate nor overflow, at the greatest depth', () => {
    const depth = 65536;
    const layer = new nn.Linear(depth, 2, false);
    layer.weight.copy_(torch.tensor([[1], [-1]]));
    const input = torch.tensor([[1], [-1]]).expand(2, depth);
    expect_close(torch.quantize_dynamic(layer).forward(input), [depth, -depth, -depth, depth]);
    expect(int8_keys(layer)).toEqual(['weight']);
  });

  test('a weight that is deeper, or empty, stays float', () => {
    for (const layer of [new nn.Linear(65537, 1), new nn.Linear(0, 3), new nn.Linear(3, 0)])
      expect(int8_keys(torch.quantize_dynamic(layer))).toEqual([]);
  });

  test('a row does not depend on its batch, its layout or its rank', () => {
    const layer = quantized(new nn.Linear(20, 11));
    const input = torch.randn(20, 3, 2).permute(2, 1, 0);
    expect(layer.forward(input).index(1, 2).data()).toEqual(layer.forward(input.index(1, 2).clone()).data());
    expect(layer.forward(torch.zeros(0, 20)).shape).toEqual([0, 11]);
  });

  test.each([NaN, Infinity, -Infinity])('%f makes its own row NaN, and no other', (value) => {
    const layer = quantized(new nn.Linear(21, 9));
    for (const column of [0, 5, 15, 20]) {
      const input = torch.randn(5, 21);
      const expected = layer.forward(input);
      input.index(1, column).fill_(value);
      expected.index(1).fill_(NaN);
      expect(layer.forward(input).tolist()).toEqual(expected.tolist());
    }
  });

  test('zeros give the bias, and tiny and huge rows keep their precision', () => {
    const layer = new nn.Linear(16, 4);
    expect(quantized(layer).forward(torch.zeros(16)).data()).toEqual(layer.bias.data());
    layer.bias = null;
    layer.weight.mul_(0.1).index(2).zero_();
    for (const size of [1e-28, 1e28]) {
      const input = wave(16).mul(size);
      const output = quantized(layer).forward(input);
      expect(error_of(output, layer.forward(input))).toBeLessThan(0.03);
      expect(output.index(2).item()).toBe(0);
    }
  });

  test.each([1, 9])('%i rows near the largest float overflow only if the product does', (rows) => {
    const layer = new nn.Linear(300, 11, false);
    layer.weight.uniform_(0, 1e-4);
    const model = quantized(layer);
    const input = torch.rand(rows, 300);
    const sizes = torch
      .tensor([2 ** 127, 1, 2 ** 110])
      .repeat(3)
      .index(`:${rows}`)
      .unsqueeze(1);
    expect(model.forward(input.mul(sizes)).data()).toEqual(model.forward(input).mul(sizes).data());
  });

  test('linear and matmul use a quantized weight, or some of its rows, as int8', () => {
    const layer = new nn.Linear(12, 30);
    const { weight } = quantized(layer);
    const input = torch.randn(3, 12);
    expect_close(input.matmul(weight.T), int8_linear(input, layer.weight));
    for (const rows of ['8:19', '3:30', '29:'])
      expect_close(nn.functional.linear(input, weight.index(rows)), int8_linear(input, layer.weight.index(rows)));
  });

  test('a product with any other view of it uses its floats', () => {
    const { weight } = quantized(new nn.Linear(12, 30));
    for (const view of [weight.T, weight.index(':', '2:7'), weight.index('::2'), weight.view(12, 30)]) {
      const input = torch.randn(2, view.size(1));
      expect_close(nn.functional.linear(input, view), nn.functional.linear(input, view.clone()));
    }
  });
});

test('a cell rounds its input and its state', () => {
  const cell = new nn.RNNCell(5, 9);
  const [input, state] = [torch.randn(3, 5), torch.randn(3, 9)];
  const sum = int8_linear(input, cell.weight_ih, cell.bias_ih).add(int8_linear(state, cell.weight_hh, cell.bias_hh));
  expect_close(quantized(cell).forward(input, state), sum.tanh());
});

test.each([
  ['LSTM', () => new nn.LSTM(12, 20, { num_layers: 2, bidirectional: true, proj_size: 7 }), 12, [[9, 3, 12]]],
  ['GRU', () => new nn.GRU(12, 21, { bias: false, batch_first: true }), 2, [[2, 150, 12]]],
  ['RNN', () => new nn.RNN(12, 20, { nonlinearity: 'relu' }), 2, [[6, 12]]],
  ['LSTMCell', () => new nn.LSTMCell(12, 20), 2, [[5, 12]]],
  ['GRUCell', () => new nn.GRUCell(12, 20), 2, [[12]]],
  [
    'cross attention',
    () => new nn.MultiheadAttention(12, 3),
    2,
    [
      [5, 12],
      [7, 12],
      [7, 12],
    ],
  ],
  [
    'attention with kdim',
    () => new nn.MultiheadAttention(16, 2, { kdim: 5, vdim: 6 }),
    4,
    [
      [5, 16],
      [7, 5],
      [7, 6],
    ],
  ],
  [
    'Transformer',
    () => new nn.Transformer(16, 2, 1, 1, 32),
    10,
    [
      [5, 2, 16],
      [4, 2, 16],
    ],
  ],
])('%s has every matrix quantized, and stays close to float', (_, make, matrices, shapes) => {
  const float = make();
  const model = quantized(float);
  const inputs = shapes.map((shape) => torch.randn(shape));
  const error = error_of(first_of(model.forward(...inputs)), first_of(float.forward(...inputs)));
  expect(int8_keys(model)).toHaveLength(matrices);
  expect(error).toBeGreaterThan(1e-4);
  expect(error).toBeLessThan(0.03);
});

describe('Embedding', () => {
  test('gives the rounded rows, and checks its ids', () => {
    const table = new nn.Embedding(19, 5, { padding_idx: 3 });
    const ids = torch.tensor(
      [
        [18, 0],
        [7, 7],
      ],
      { dtype: 'int32' },
    );
    const model = quantized(table);
    expect_close(model.forward(ids), rounded_weight(table.weight).index(ids));
    expect(model.forward(torch.tensor(3n)).tolist()).toEqual([0, 0, 0, 0, 0]);
    for (const id of [-1n, 19n]) expect(() => model.forward(torch.tensor([id]))).toThrow(RangeError);
  });

  test('with max_norm, which writes to its table, stays float', () => {
    expect(int8_keys(quantized(new nn.Embedding(4, 4, { max_norm: 1 })))).toEqual([]);
  });
});

describe.each(['pt2', 'decomposed.pt2'])('an exported program, as %s,', (extension) => {
  const load = async (name) => torch.export.load(await read_file(`tests/programs/exported/${name}.${extension}`));

  test.each([
    ['small_network', () => [wave(1, 2, 4, 4)], ['fc.weight']],
    ['tied', () => [torch.tensor([0n, 3n])], ['embed.weight', 'head.weight']],
    ['recurrent', () => [wave(1, 2, 3)], ['rnn.weight_ih_l0', 'rnn.weight_hh_l0']],
  ])('%s is quantized, saved and loaded', async (name, inputs, keys) => {
    const program = await load(name);
    const expected = first_of(program.forward(...inputs()));
    const output = first_of(torch.quantize_dynamic(program).forward(...inputs()));
    expect(int8_keys(program)).toEqual(keys);
    expect(error_of(output, expected)).toBeGreaterThan(0);
    expect(error_of(output, expected)).toBeLessThan(0.03);

    const other = await load(name);
    for (const parameter of other.parameters()) parameter.fill_(1);
    await torch.quantize_dynamic(other).load(program.save());
    for (const own of [other, program.clone()])
      expect(first_of(own.forward(...inputs())).data()).toEqual(output.data());
  });

  test('has a scale for each column of a weight that it multiplies by from the right', async () => {
    const program = await load('tempt_products');
    const weight = program.weight.clone();
    const [x, y] = [wave(2, 3), wave(3, 3)];
    expect_close(torch.quantize_dynamic(program).forward(x, y)[2], int8_linear(x, weight.T));
    expect_close(program.weight, rounded_weight(weight.T).T);

    const state = program.state_dict();
    expect(state['weight.scale'].shape).toEqual([1, 3]);
    expect(state.weight.float().mul(state['weight.scale']).data()).toEqual(program.weight.data());
  });
});
