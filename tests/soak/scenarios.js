// Long runs, for Node and for a page. Each sets itself up and gives its step, which takes its own number.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import * as audio from 'torchlet/audio';

import { chain_program } from './chain_program.js';

const { functional: F } = nn;
const BLOCK = 128;

class Streamer extends nn.Module {
  conv = new nn.Conv1d(4, 8, 3);
  lstm = new nn.LSTMCell(8, 8);
  history = torch.zeros(1, 4, 2);

  forward(frame, state) {
    const frames = torch.cat([this.history, frame], 2);
    this.history = frames.narrow(2, 1, 2);
    return this.lstm.forward(this.conv.forward(frames).squeeze(2), state);
  }
}

/** Has 2 MB of weights, which a call packs into 2 MB more. */
class Checkpointed extends nn.Module {
  gain = new nn.Parameter(torch.ones(256));
  gru = new nn.GRU(256, 256);
  head = new nn.Sequential(new nn.Linear(256, 512), new nn.ReLU());

  forward(input) {
    return this.head.forward(this.gru.forward(input.mul(this.gain))[0]);
  }
}

/** Pairs from 1 to 100, each once in 10,000 steps, and shuffled so that every tenth of those has large and small. */
function sizes_for(step) {
  const place = (step * 3571) % 10_000;
  return [1 + Math.floor(place / 100), 1 + (place % 100)];
}

/** Each reads a file of about 2 MB, and gives a function that loads it, runs it once, and gives what it made. */
const LOADERS = {
  'a checkpoint'() {
    const bytes = new Checkpointed().save();
    return async () => {
      const model = new Checkpointed();
      await model.load(bytes);
      model.forward(torch.ones(2, 256));
      return model;
    };
  },
  'an exported program'() {
    const bytes = chain_program(8, 256);
    return async () => {
      const program = await torch.export.load(bytes);
      program.forward(torch.ones(40, 256));
      return program;
    };
  },
};

/** A task of its own, without the delay that browsers add to nested timers. */
const next_task = () => globalThis.scheduler?.postTask(() => {}) ?? new Promise((resolve) => setTimeout(resolve));

/** Defines what a worklet would, so that the page's or Node's own heap can be measured. */
function host_processor(set_up) {
  let Processor;
  Object.assign(globalThis, {
    sampleRate: 48_000,
    registerProcessor: (_, registered) => (Processor = registered),
    AudioWorkletProcessor: class {
      port = {
        postMessage([kind, value]) {
          if (kind === 'error') throw value;
        },
      };
    },
  });
  audio.register_processor('soaked', set_up);
  return new Processor({ processorOptions: { files: {}, channels: 1, block_length: BLOCK } });
}

/** By name: the number of steps, the most megabytes that wasm memory may reach, and the set-up. */
export const SCENARIOS = {
  'a million steps of a streaming module': [
    1e6,
    16,
    () => {
      const [model, frame, output] = [new Streamer(), new Float32Array(4).fill(0.5), new Float32Array(8)];
      let state = null;
      return () => {
        state = model.forward(torch.tensor(frame, { shape: [1, 4, 1] }), state);
        state[0].data(output);
      };
    },
  ],

  'a million steps of an exported program': [
    1e6,
    16,
    () => {
      const program = torch.export.load_sync(chain_program(2, 8));
      let state = torch.ones(1, 8);
      return () => void (state = program.forward(state).tanh());
    },
  ],

  "ten minutes of an audio processor's blocks": [
    (600 * 48_000) / BLOCK,
    16,
    () => {
      const processor = host_processor(({ post }) => {
        const settings = { hop_length: 256, window: torch.hann_window(512) };
        const [stft, istft] = [new audio.StreamingSTFT(512, settings), new audio.StreamingISTFT(512, settings)];
        return {
          hop_length: 256,
          sample_rate: 16_000,
          process(samples) {
            this.spectrum = stft.forward(samples);
            post(this.spectrum.abs());
            return istft.forward(this.spectrum);
          },
        };
      });
      const [input, output] = [0.5, 0].map((value) => [[new Float32Array(BLOCK).fill(value)]]);
      return () => void processor.process(input, output);
    },
  ],

  '10,000 shapes through layers': [
    10_000,
    64,
    () => {
      const convolutions = [new nn.Conv2d(2, 4, 3, 2, 1), new nn.Conv2d(4, 4, 3, 1, 1, 1, 4), new nn.BatchNorm2d(4)];
      const image = new nn.Sequential(...convolutions, new nn.ConvTranspose2d(4, 2, 2), new nn.AdaptiveAvgPool2d(3));
      const [gru, attention] = [new nn.GRU(2, 4), new nn.MultiheadAttention(4, 1)];
      const wide = new nn.Conv2d(16, 16, 3, 1, 1);
      return (step) => {
        const [rows, columns] = sizes_for(step);
        image.forward(torch.ones(1, 2, rows, columns));
        wide.forward(torch.ones(1, 16, 1 + (rows >> 3), 1 + (columns >> 3)));
        gru.forward(torch.ones(rows, 1 + (columns >> 2), 2));
        attention.forward(torch.ones(rows, 4), torch.ones(columns, 4), torch.ones(columns, 4));
        F.interpolate(torch.ones(1, 1, 5, 5), { size: [rows, columns], mode: 'bilinear' });
        torch.fft.rfft(torch.ones(100 * (rows - 1) + columns));
      };
    },
  ],

  '10,000 shapes through an exported program': [
    10_000,
    64,
    () => {
      const program = torch.export.load_sync(chain_program(3, 8, true));
      return (step) => {
        const [hundreds, rest] = sizes_for(step);
        program.forward(torch.ones(100 * (hundreds - 1) + rest, 8));
      };
    },
  ],

  '10,000 slices and biases of one weight, and as many names': [
    10_000,
    32,
    () => {
      const { weight } = new nn.Linear(100, 100);
      const holder = new nn.Module();
      return (step) => {
        const [rows, columns] = sizes_for(step);
        F.linear(torch.ones(8, columns), weight.index(`:${rows}`, `:${columns}`), torch.ones(rows));
        F.linear(torch.ones(8, 100), weight, torch.ones(100));
        const child = holder.register_module(`child${step}`, new nn.ReLU());
        holder.unregister_module(`child${step}`);
        child.dispose();
      };
    },
  ],
};

for (const [file, read] of Object.entries(LOADERS)) {
  const cycle = (drop) => () => {
    const load = read();
    return async () => drop(await load());
  };
  SCENARIOS[`1,000 loads of ${file}, each disposed`] = [1000, 32, cycle((model) => model.dispose())];
  SCENARIOS[`1,000 loads of ${file}, each dropped before a new task`] = [1000, 512, cycle(next_task)];
}
