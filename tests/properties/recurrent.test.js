// Recurrent layers of random kinds and sizes, each against itself run another way.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { for_each_seed } from './seeds.js';

const { rnn } = nn.utils;
const SIZES = [1, 2, 3, 4, 5, 8, 13, 16, 17, 33, 64]; // On and around the widths of the kernels.

function random_layer(random, bidirectional) {
  const kind = random.pick(['GRU', 'LSTM', 'RNN']);
  const [input_size, hidden_size] = random.list(2, () => random.pick(SIZES));
  const named = {
    num_layers: random.int(1, 3),
    bias: random.chance(75),
    batch_first: random.chance(50),
    bidirectional,
  };
  if (kind === 'RNN') named.nonlinearity = random.pick(['tanh', 'relu']);
  if (kind === 'LSTM' && random.chance(40)) named.proj_size = random.int(0, hidden_size - 1);
  const layer = new nn[kind](input_size, hidden_size, named);
  random.log.push(String(layer));
  return layer;
}

/** Applies `change` to h, or to both h and c. */
const map_state = (state, change) => (Array.isArray(state) ? state.map(change) : state && change(state));

function random_state(random, layer, batch) {
  if (random.chance(30)) return null;
  const make = (size) => torch.randn([layer.num_layers * (layer.bidirectional ? 2 : 1), ...batch, size]);
  return layer instanceof nn.LSTM
    ? [make(layer.proj_size || layer.hidden_size), make(layer.hidden_size)]
    : make(layer.hidden_size);
}

function expect_same_state(actual, expected) {
  [expected].flat().forEach((part, at) => expect_close([actual].flat()[at], part));
}

test('a sequence run in chunks equals one run', () => {
  for_each_seed(150, (random) => {
    const layer = random_layer(random, false);
    const [steps, batch] = [random.int(1, 40), random.chance(20) ? [] : [random.int(1, 9)]];
    const time = layer.batch_first ? batch.length : 0;
    const input = torch.randn([...batch.toSpliced(time, 0, steps), layer.input_size]);
    let state = random_state(random, layer, batch);
    const [whole, last] = layer.forward(input, state);

    const outputs = [];
    for (let start = 0; start < steps; start += outputs.at(-1).size(time)) {
      const length = Math.min(random.pick([1, 1, 2, 3, 7, 20]), steps - start);
      [outputs[outputs.length], state] = layer.forward(input.narrow(time, start, length), state);
    }
    expect_close(torch.cat(outputs, time), whole);
    expect_same_state(state, last);
    layer.dispose();
  });
});

test('a packed batch equals each sequence alone', () => {
  for_each_seed(150, (random) => {
    const layer = random_layer(random, random.chance(50));
    const enforce_sorted = random.chance(30);
    const lengths = random.list(random.int(1, 9), () => random.int(1, 15));
    if (enforce_sorted) lengths.sort((a, b) => b - a);
    const sequences = lengths.map((length) => torch.randn(length, layer.input_size));
    const first = random_state(random, layer, [lengths.length]);

    const [packed, last] = layer.forward(rnn.pack_sequence(sequences, enforce_sorted), first);
    const [padded] = rnn.pad_packed_sequence(packed, true);
    sequences.forEach((sequence, at) => {
      const own = (state) => map_state(state, (part) => part.select(1, at));
      const [output, state] = layer.forward(sequence, own(first));
      expect_close(padded.index(at), nn.functional.pad(output, [0, 0, 0, padded.size(1) - lengths[at]]));
      expect_same_state(own(last), state);
    });
    layer.dispose();
  });
});
