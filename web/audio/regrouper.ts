// Runs a function of hops at one rate on an audio context's blocks at another.
import { scope, stack, type Tensor, tensor } from '../index.js';
import { Framer } from './framing.js';
import { StreamingResample } from './resampling.js';
import { greatest_common_divisor } from './shapes.js';

/** A stream's rate, and the samples in each of its pieces. */
export type Pace = [rate: number, length: number];

/** Samples wait in typed arrays until the output runs short, so that most blocks make no tensors. */
export class Regrouper {
  /** The samples, at the context's rate, by which the output lags. It is enough for every block to be full. */
  readonly latency: number;
  readonly #block_length: number;
  readonly #framer: Framer;
  readonly #to_hop_rate?: StreamingResample;
  readonly #to_block_rate?: StreamingResample;
  /** For each channel, the input that has not been used and the output that has not been played. */
  readonly #inputs: Float32Array[];
  readonly #outputs: Float32Array[];
  #input_length = 0;
  #output_length: number;

  constructor(channels: number, [block_rate, block_length]: Pace, [hop_rate, hop_length]: Pace) {
    this.#block_length = block_length;
    this.#framer = new Framer(hop_length);
    // The most samples that are left over when pieces of this length are cut into hops.
    const left_over = (length: number): number => hop_length - greatest_common_divisor(hop_length, length);
    this.latency = left_over(block_length);
    if (hop_rate !== block_rate) {
      const { _filter: inward } = (this.#to_hop_rate = new StreamingResample(block_rate, hop_rate));
      const { _filter: outward } = (this.#to_block_rate = new StreamingResample(hop_rate, block_rate));
      // Each filter works in whole strides, which last equally long, and needs its width beyond them.
      const strides = 1 + Math.ceil((left_over(outward.stride) + outward.width) / outward.stride);
      this.latency = strides * inward.stride + inward.width - 1;
    }

    // No more comes out than has gone in, so the two lengths add up to at most the latency and one block.
    const rows = (): Float32Array[] =>
      Array.from({ length: channels }, () => new Float32Array(this.latency + block_length));
    this.#inputs = rows();
    this.#outputs = rows();
    this.#output_length = this.latency;
  }

  /** Takes a block, and says whether `run` must be called before `give`. A block of silence may have no channels. */
  take(block: Float32Array[]): boolean {
    const start = this.#input_length;
    this.#input_length += this.#block_length;
    this.#inputs.forEach((row, at) => (block[at] ? row.set(block[at], start) : row.fill(0, start, this.#input_length)));
    return this.#output_length < this.#block_length;
  }

  /** Runs each hop that the input completes, in a scope that spares whatever `state` holds. */
  run(run_hop: (hop: Tensor) => Tensor, state: object): void {
    // Making these outside the scope lets replaced state leave wasm memory a little at a time, not in one long pause.
    const rows = this.#inputs.map((row) => tensor(row.subarray(0, this.#input_length)));
    this.#input_length = 0;
    scope(() => (this.#run_hops(stack(rows), run_hop), state));
    for (const row of rows) row.dispose();
  }

  #run_hops(input: Tensor, run_hop: (hop: Tensor) => Tensor): void {
    for (const hop of this.#framer.forward(this.#to_hop_rate?.forward(input) ?? input).unbind(1)) {
      const result = run_hop(hop.contiguous());
      const output = this.#to_block_rate?.forward(result) ?? result;
      const start = this.#output_length;
      this.#output_length += output.size(1);
      this.#outputs.forEach((row, at) => output.select(0, at).data(row.subarray(start, this.#output_length)));
    }
  }

  give(block: Float32Array[]): void {
    this.#outputs.forEach((row, at) => {
      block[at]!.set(row.subarray(0, this.#block_length));
      row.copyWithin(0, this.#block_length, this.#output_length);
    });
    this.#output_length -= this.#block_length;
  }
}
