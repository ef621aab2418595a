// Mistakes that ports of recurrent layers make. Parameters that are not mentioned are 0.
import * as torch from 'torchlet';
import { expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { with_parameters } from './support.js';

const { nn } = torch;
const SMALLEST_NORMAL = 2 ** -126;

test("a GRU's reset gate multiplies the hidden bias of the new gate", () => {
  const [output] = with_parameters(new nn.GRU(1, 1), { bias_hh_l0: [0, 0, 1] }).forward(torch.zeros(1, 1));
  expect_close(output, [0.231059]);
  expect_close(with_parameters(new nn.GRUCell(1, 1), { bias_hh: [0, 0, 1] }).forward(torch.zeros(1)), [0.231059]);
});

test("a GRU's gates are in the order reset, update, new", () => {
  const [output] = with_parameters(new nn.GRU(1, 1), { weight_ih_l0: [1, 2, 3] }).forward(torch.ones(1, 1));
  expect_close(output, [0.118613]);
});

test("an LSTM's gates are in the order input, forget, cell, output", () => {
  const [, [h, c]] = with_parameters(new nn.LSTM(1, 1), { weight_ih_l0: [1, 2, 3, 4] }).forward(torch.ones(1, 1));
  expect_close(h, [0.61032]);
  expect_close(c, [0.727443]);
});

test('proj_size projects the hidden state and not the cell state', () => {
  const [output, [, c]] = with_parameters(new nn.LSTM(1, 2, { proj_size: 1 }), {}, 0.5).forward(torch.ones(2, 1));
  expect_close(output, [0.514386, 0.761281]);
  expect_close(c, [1.43469, 1.43469]);
});

test("an unsorted packed batch keeps the caller's order, and the reverse pass starts at each true end", () => {
  const gru = with_parameters(new nn.GRU(1, 1, { bidirectional: true }), {}, 0.5);
  const sequences = [torch.tensor([[1]]), torch.tensor([[2], [3]])];
  const [packed] = gru.forward(nn.utils.rnn.pack_sequence(sequences, { enforce_sorted: false }));
  const [padded] = nn.utils.rnn.pad_packed_sequence(packed, { batch_first: true });
  expect_close(padded.index(0), [0.161855, 0.161855, 0, 0]);
  expect_close(padded.index(1), [0.114383, 0.17712, 0.177168, 0.074763]);
});

test('a state that decays in silence goes to zero without turning subnormal', () => {
  const [states] = with_parameters(new nn.GRU(1, 1), {}).forward(torch.zeros(160, 1), torch.ones(1, 1));
  const values = [...states.data()];
  expect(values[9]).toBeCloseTo(2 ** -10, 7);
  expect(values.filter((value) => value !== 0 && Math.abs(value) < SMALLEST_NORMAL)).toEqual([]);
  expect(values.at(-1)).toBe(0);
});

const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const SHUT_GATES = Array.from({ length: 64 }, (_, at) => -10 - at / 8);

test("an LSTM's shut input gate lets no more through than it should, however many steps add it up", () => {
  const steps = 3000;
  const lstm = with_parameters(new nn.LSTM(1, 1), { weight_ih_l0: [1, 0, 0, 0], bias_ih_l0: [0, 30, 30, 0] });
  const [, [, cell]] = lstm.forward(torch.tensor(SHUT_GATES).view(1, -1, 1).expand(steps, -1, -1));
  const expected = SHUT_GATES.map((gate) => steps * sigmoid(gate));
  expect_close(cell, expected);
});

test('a shut gate forgets a large state', () => {
  const large = 1e4;
  const gates = torch.tensor(SHUT_GATES).view(-1, 1);
  const state = torch.full(gates.shape, large);
  const expected = SHUT_GATES.map((gate) => large * sigmoid(gate));
  const lstm = with_parameters(new nn.LSTMCell(1, 1), { weight_ih: [0, 1, 0, 0] });
  expect_close(lstm.forward(gates, [state, state])[1], expected);
  expect_close(with_parameters(new nn.GRUCell(1, 1), { weight_ih: [0, 1, 0] }).forward(gates, state), expected);
});
