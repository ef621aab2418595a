/** Packed and padded batches of sequences. */
export * as rnn from './rnn.js';
