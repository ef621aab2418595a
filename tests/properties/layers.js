// Layers whose weights are packed or otherwise cached, each with the shape of an input.
import { nn } from 'torchlet';

class SelfAttention extends nn.Module {
  attention = new nn.MultiheadAttention(8, 2);

  forward(x) {
    return this.attention.forward(x, x, x, { need_weights: false });
  }
}

export const LAYERS = [
  [() => new nn.Linear(9, 17), [1, 9]],
  [() => new nn.Linear(40, 33), [7, 40]],
  [() => new nn.Conv1d(4, 6, 3, { groups: 2 }), [1, 4, 9]],
  [() => new nn.Conv2d(16, 16, 3, { padding: 1 }), [1, 16, 8, 8]],
  [() => new nn.Conv2d(8, 8, 3, { groups: 8 }), [1, 8, 5, 5]],
  [() => new nn.ConvTranspose2d(3, 5, 2, 2), [2, 3, 3, 3]],
  [() => new nn.Sequential(new nn.Conv2d(2, 4, 1), new nn.BatchNorm2d(4), new nn.PReLU(4)), [1, 2, 3, 3]],
  [() => new nn.GRU(5, 8, { bidirectional: true }), [3, 2, 5]],
  [() => new nn.LSTM(5, 8, { proj_size: 3 }), [3, 1, 5]],
  [() => new nn.LSTMCell(6, 4), [2, 6]],
  [() => new SelfAttention(), [4, 1, 8]],
  [() => new nn.TransformerEncoderLayer(8, 2, 16), [5, 2, 8]],
];

export const first_output = (module, input) => [module.forward(input)].flat()[0];
