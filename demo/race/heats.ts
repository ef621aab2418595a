// The work that both libraries do, from tiny and streaming to large and arithmetic-bound.
import { nn } from 'torchlet';

export interface Heat {
  name: string;
  detail: string;
  /** The input's shape. */
  shape: number[];
  /** The shapes of the state that each call hands to the next. */
  state?: number[][];
  build(): nn.Module;
}

export const HEATS: Heat[] = [
  {
    name: 'Small MLP',
    detail: '16 → 64 → 64 → 8',
    shape: [1, 16],
    build: () =>
      new nn.Sequential(
        new nn.Linear(16, 64),
        new nn.ReLU(),
        new nn.Linear(64, 64),
        new nn.ReLU(),
        new nn.Linear(64, 8),
      ),
  },
  {
    name: 'Streaming LSTM',
    detail: '128 wide, one step',
    shape: [1, 1, 128],
    state: [
      [1, 1, 128],
      [1, 1, 128],
    ],
    build: () => new nn.LSTM(128, 128),
  },
  {
    name: 'Audio front end',
    detail: '3 × Conv1d, 8 frames',
    shape: [1, 80, 8],
    build: () =>
      new nn.Sequential(
        new nn.Conv1d(80, 128, 3, { padding: 1 }),
        new nn.ReLU(),
        new nn.Conv1d(128, 64, 3, { stride: 2, padding: 1 }),
        new nn.ReLU(),
        new nn.Conv1d(64, 64, 3, { stride: 2, padding: 1 }),
      ),
  },
  {
    name: 'GRU sequence',
    detail: '128 wide, 100 steps',
    shape: [100, 1, 128],
    build: () => new nn.GRU(128, 128),
  },
  {
    name: 'MobileNet block',
    detail: 'depthwise, 56 × 56',
    shape: [1, 24, 56, 56],
    build: () =>
      new nn.Sequential(
        new nn.Conv2d(24, 144, 1),
        new nn.ReLU(),
        new nn.Conv2d(144, 144, 3, { padding: 1, groups: 144 }),
        new nn.ReLU(),
        new nn.Conv2d(144, 24, 1),
      ),
  },
  {
    name: 'ResNet convolutions',
    detail: '2 × 64 channels, 56 × 56',
    shape: [1, 64, 56, 56],
    build: () =>
      new nn.Sequential(
        new nn.Conv2d(64, 64, 3, { padding: 1 }),
        new nn.ReLU(),
        new nn.Conv2d(64, 64, 3, { padding: 1 }),
      ),
  },
  {
    name: 'Transformer MLP',
    detail: '128 tokens, 384 → 1536',
    shape: [128, 384],
    build: () => new nn.Sequential(new nn.Linear(384, 1536), new nn.GELU(), new nn.Linear(1536, 384)),
  },
];
