export { ModuleDict, ModuleList, Sequential } from './containers.js';
export type { RemovableHandle } from './forward.js';
/** The layers as functions. */
export * as functional from './generated/functional.js';
/** Ways to fill a weight in place. */
export * as init from './generated/init.js';
export * from './generated/layers.js';
export { Module } from './module.js';
/** Holds `rnn`, for batches of sequences of different lengths. */
export * as utils from './nn_utils.js';
export { Buffer, Parameter } from './parameter.js';
export { ParameterDict, ParameterList } from './parameter_containers.js';
export { Embedding, EmbeddingBag, Transformer } from './static_methods.js';

/** Which gates the recurrent engine runs, as `options_base().mode()` gives it. */
export const RNNBaseMode = Object.freeze({
  /** Input, forget, cell and output gates. */
  kLSTM: 'LSTM',
  /** Reset, update and new gates. */
  kGRU: 'GRU',
  /** No gates, and tanh. */
  kRNN_TANH: 'RNN_TANH',
  /** No gates, and ReLU. */
  kRNN_RELU: 'RNN_RELU',
});
