export * from './generated/rnn.js';
export { PackedSequence } from './packed_sequence.js';
