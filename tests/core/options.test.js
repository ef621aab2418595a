import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

test('an Options class chains its setters and reads back', () => {
  const options = new nn.LSTMCellOptions(20, 10).bias(false);
  expect([options.input_size(), options.hidden_size(), options.bias()]).toEqual([20, 10, false]);
  expect(new nn.Conv1dOptions(1, 2, 3).stride(2).stride()).toEqual([2]);
  expect(new nn.DropoutOptions(0.25).p()).toBe(0.25);
});

test('a layer takes Options, positions or names alike', () => {
  const layers = [
    new nn.GRU(new nn.GRUOptions(2, 4).num_layers(3).batch_first(false).bidirectional(true)),
    new nn.GRU(2, 4, 3, true, false, 0, true),
    new nn.GRU(2, { hidden_size: 4, num_layers: 3, bidirectional: true }),
  ];
  for (const gru of layers) expect(String(gru)).toBe('GRU(2, 4, num_layers=3, bidirectional=True)');
});

test('Options have the C++ name, and the trailing object the Python one', () => {
  expect(new nn.Hardshrink(new nn.HardshrinkOptions().lambda(42.42)).lambd).toBe(42.42);
  expect(new nn.Hardshrink({ lambd: 2 }).options().lambda()).toBe(2);
  expect(() => new nn.Hardshrink({ lambda: 2 })).toThrow(/unknown argument 'lambda'/);
});

test.each([
  [() => new nn.GRUOptions(2), /GRUOptions: argument 'hidden_size' is missing/],
  [() => new nn.GRUOptions(2, 4).num_layers('3'), /'num_layers' must be an integer, got '3'/],
  [() => new nn.GELUOptions().approximate('fast'), /one of 'none', 'tanh', got 'fast'/],
  [() => new nn.GRU(new nn.LSTMOptions(2, 4)), /must be GRUOptions, got LSTMOptions/],
  [() => new nn.GRU(2, 4, { proj_size: 1 }), /GRU: unknown argument 'proj_size'/],
  [() => new nn.LSTM(2, 4, { proj_size: 4 }), /LSTM: proj_size must be less than hidden_size \(4\), got 4/],
  [() => new nn.Linear(2, 4, { device: 'cuda' }), /'device' must be 'cpu'/],
  [() => new nn.Linear(2, 4, { dtype: 'int64' }), /float32/],
])('a bad option is named: %s', (make, message) => {
  expect(make).toThrow(message);
});

test('options() is a reference, while the constructor and the setter copy', () => {
  const options = new nn.HardshrinkOptions().lambda(1);
  const layer = new nn.Hardshrink(options);
  const run = () => layer.forward(torch.tensor([2, 4, 6])).tolist();
  options.lambda(5);
  expect(run()).toEqual([2, 4, 6]);

  layer.options().lambda(3);
  expect(run()).toEqual([0, 4, 6]);

  layer.options(options);
  options.lambda(7);
  expect(run()).toEqual([0, 0, 6]);

  layer.lambd = 0;
  expect(run()).toEqual([2, 4, 6]);
});

test('a refused change leaves the options as they were', () => {
  const layer = new nn.Dropout(0.25);
  expect(() => layer.options().p(2)).toThrow(/Dropout: p must be between 0 and 1, got 2/);
  expect(layer.p).toBe(0.25);
});

test('after a change of shapes, forward asks for reset', () => {
  const gru = new nn.GRU(2, 4);
  gru.options().num_layers(2).hidden_size(3);
  expect(() => gru.forward(torch.zeros(1, 2))).toThrow(/GRU: .*call reset\(\)/);
  gru.reset();
  expect(gru.forward(torch.zeros(1, 2))[1].shape).toEqual([2, 3]);
  expect(gru.weight_hh_l1.shape).toEqual([9, 3]);

  gru.options().num_layers(1);
  gru.reset();
  expect(gru.weight_hh_l1).toBeUndefined();
});

test('undoing a change of shapes, or bringing weights that fit it, needs no reset', () => {
  const layer = new nn.Linear(2, 3, { bias: false });
  layer.options().in_features(5).in_features(2);
  expect(layer.forward(torch.zeros(2)).shape).toEqual([3]);
  layer.out_features = 1;
  layer.weight = new nn.Parameter(torch.ones(1, 2));
  expect(layer.forward(torch.ones(2)).tolist()).toEqual([2]);
});

test('a change of options leaves the random stream alone', () => {
  torch.manual_seed(1);
  const layer = new nn.Linear(2, 2);
  const expected = torch.rand(3);
  torch.manual_seed(1);
  new nn.Linear(2, 2).options().bias(true);
  expect(torch.rand(3).tolist()).toEqual(expected.tolist());
  expect(layer.in_features).toBe(2);
});

test('options_base gives the mode, and changes the layer', () => {
  const modes = [new nn.LSTM(1, 1), new nn.GRU(1, 1), new nn.RNN(1, 1), new nn.RNN(1, 1, { nonlinearity: 'relu' })];
  const { kLSTM, kGRU, kRNN_TANH, kRNN_RELU } = nn.RNNBaseMode;
  expect(modes.map((layer) => layer.options_base().mode())).toEqual([kLSTM, kGRU, kRNN_TANH, kRNN_RELU]);

  const rnn = new nn.RNN(1, 1);
  for (const parameter of rnn.parameters()) parameter.fill_(1);
  rnn.options_base(new nn.RNNOptionsBase(kRNN_RELU, 1, 1).batch_first(true));
  expect_close(rnn.forward(torch.ones(1, 2, 1))[0], [3, 6]);
  expect(rnn).toMatchObject({ nonlinearity: 'relu', batch_first: true, mode: 'RNN_RELU' });
  expect(() => rnn.options_base().mode(kGRU)).toThrow(/mode must stay that of a RNN/);
});
