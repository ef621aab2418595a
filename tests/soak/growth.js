// Work that can be made ten times as long, as wide or as deep. The soak checks its memory, and time_growth.js its time.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import * as audio from 'torchlet/audio';

import { chain_program } from './chain_program.js';

const { rnn } = nn.utils;
const many = (length, make) => Array.from({ length }, (_, at) => make(at));

/** A call of `module` on a new input. */
function calling(module, ...shape) {
  const input = torch.randn(shape);
  return () => torch.scope(() => void module.forward(input));
}

class Block extends nn.Module {
  linear = new nn.Linear(16, 16);
  norm = new nn.LayerNorm(16);

  forward(input) {
    return this.norm.forward(input.add(this.linear.forward(input)));
  }
}

class Stack extends nn.Module {
  constructor(depth) {
    super();
    this.blocks = new nn.ModuleList(many(depth, () => new Block()));
  }

  forward(input) {
    return [...this.blocks].reduce((x, block) => block.forward(x), input);
  }
}

class Decoder extends nn.Module {
  cell = new nn.GRUCell(32, 32);

  forward(inputs) {
    let state = null;
    return torch.stack(inputs.unbind().map((input) => (state = this.cell.forward(input, state))));
  }
}

const convolutions = () =>
  new nn.Sequential(new nn.Conv2d(16, 32, 3, 1, 1), new nn.BatchNorm2d(32), new nn.ReLU(), new nn.MaxPool2d(2));
const encoder = () => new nn.TransformerEncoderLayer(64, 4, 128, { batch_first: true });

function packed_batch(count) {
  const gru = new nn.GRU(8, 16);
  const sequences = many(count, (at) => torch.randn(1 + ((at * 7) % 20), 8));
  return () => torch.scope(() => void rnn.pad_packed_sequence(gru.forward(rnn.pack_sequence(sequences, false))[0]));
}

/** Each takes the scale, 1 or 10, and gives a call. Only attention's arithmetic grows faster than the scale. */
export const WORKLOADS = {
  'length: LSTM': (scale) => calling(new nn.LSTM(64, 64, 2), 500 * scale, 1, 64),
  'length: a cell in a loop': (scale) => calling(new Decoder(), 1000 * scale, 1, 32),
  'length: Conv1d': (scale) => calling(new nn.Conv1d(16, 16, 9), 1, 16, 16_000 * scale),
  'length: TransformerEncoderLayer': (scale) => calling(encoder(), 1, 256 * scale, 64),
  'length: MelSpectrogram': (scale) => calling(new audio.MelSpectrogram(), 80_000 * scale),
  'length: Resample': (scale) => calling(new audio.Resample(44_100, 16_000), 220_500 * scale),
  'batch: GRU': (scale) => calling(new nn.GRU(64, 64), 20, 16 * scale, 64),
  'batch: packed GRU': (scale) => packed_batch(200 * scale),
  'batch: Conv2d': (scale) => calling(convolutions(), 4 * scale, 16, 32, 32),
  'batch: TransformerEncoderLayer': (scale) => calling(encoder(), 8 * scale, 32, 64),
  'batch: exported program': (scale) => calling(torch.export.load_sync(chain_program(4, 64)), 500 * scale, 64),
  'graph: run a program': (scale) => calling(torch.export.load_sync(chain_program(300 * scale, 16)), 4, 16),
  'graph: run a program that keeps every result': (scale) =>
    calling(torch.export.load_sync(chain_program(200 * scale, 8, true)), 600, 8),
  'graph: load a program'(scale) {
    const bytes = chain_program(300 * scale, 16);
    return () => torch.export.load_sync(bytes).dispose();
  },
  'graph: run modules': (scale) => calling(new Stack(200 * scale), 4, 16),
  'graph: run modules on large inputs': (scale) => calling(new Stack(50 * scale), 2500, 16),
  'graph: build, run and load modules'(scale) {
    const bytes = new Stack(200 * scale).save();
    return () => {
      const model = new Stack(200 * scale);
      model.load_state_dict(torch.load_sync(bytes));
      model.forward(torch.ones(16));
      model.dispose();
    };
  },
  'graph: clone modules'(scale) {
    const model = new Stack(200 * scale);
    return () => model.clone().dispose();
  },
};
