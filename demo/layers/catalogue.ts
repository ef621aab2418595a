// The layers on offer. Their Options' fields and defaults come from the library.

/** How a layer is fed and plotted. */
export type Kind = 'curve' | 'recurrent' | 'signal';

export interface Entry {
  name: string;
  kind: Kind;
  /** What its Options' constructor requires, by field. */
  required: Record<string, number>;
}

const ACTIVATIONS = `CELU ELU GELU Hardshrink Hardsigmoid Hardswish Hardtanh LeakyReLU LogSigmoid Mish PReLU ReLU ReLU6
  RReLU SELU SiLU Sigmoid Softplus Softshrink Softsign Tanh Tanhshrink`.split(/\s+/);

const entries = (kind: Kind, names: string[], required: Entry['required'] = {}): Entry[] =>
  names.map((name) => ({ name, kind, required }));

export const CATALOGUE: Record<string, Entry[]> = {
  Recurrent: entries('recurrent', ['GRU', 'LSTM', 'RNN'], { input_size: 1, hidden_size: 16 }),
  Activations: [...entries('curve', ACTIVATIONS), ...entries('curve', ['Threshold'], { threshold: 1, value: -1 })],
  'Convolution and pooling': [
    ...entries('signal', ['Conv1d', 'ConvTranspose1d'], { in_channels: 1, out_channels: 1, kernel_size: 9 }),
    ...entries('signal', ['AvgPool1d', 'MaxPool1d'], { kernel_size: 4 }),
    ...entries('signal', ['AdaptiveAvgPool1d', 'AdaptiveMaxPool1d'], { output_size: 24 }),
  ],
};

/** The values of the fields that hold a word. */
export const WORDS: Record<string, string[]> = {
  approximate: ['none', 'tanh'],
  nonlinearity: ['tanh', 'relu'],
  padding_mode: ['zeros', 'reflect', 'replicate', 'circular'],
};
