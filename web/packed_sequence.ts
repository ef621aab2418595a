import { invert_permutation } from './generated/rnn.js';
import type { Tensor } from './tensor.js';

/** A batch of sequences of different lengths, without padding. `pack_padded_sequence` makes one. */
export class PackedSequence {
  /** The permutation back to the caller's order; `null` if the batch came sorted. */
  readonly unsorted_indices: Tensor | null;

  constructor(
    /** Every sequence's first step, then every second step, and so on. */
    readonly data: Tensor,
    /** How many sequences reach each step. */
    readonly batch_sizes: Tensor,
    /** The permutation that puts the longest first; `null` if the batch came sorted. */
    readonly sorted_indices: Tensor | null = null,
    unsorted_indices: Tensor | null = null,
  ) {
    this.unsorted_indices = unsorted_indices ?? (sorted_indices && invert_permutation(sorted_indices));
  }

  /** The four fields, as Python unpacks them. */
  *[Symbol.iterator](): Iterator<Tensor | null> {
    yield* [this.data, this.batch_sizes, this.sorted_indices, this.unsorted_indices];
  }
}
