// Runs a function of hops at one rate on an audio context's blocks at another.
import { cat, nn, type Tensor, zeros } from '../index.js';
import { Framer } from './framing.js';
import { StreamingResample } from './resampling.js';
import { greatest_common_divisor } from './shapes.js';

/** A stream's rate, and the samples in each of its pieces. */
export type Pace = [rate: number, length: number];

export class Regrouper extends nn.Module {
  /** The samples, at the context's rate, by which the output lags. It is enough for every block to be full. */
  latency: number;
  framer: Framer;
  to_hop_rate?: StreamingResample;
  to_block_rate?: StreamingResample;
  /** Output that is waiting for its block. */
  queue: Tensor;

  constructor(channels: number, [block_rate, block_length]: Pace, [hop_rate, hop_length]: Pace) {
    super();
    this.framer = new Framer(hop_length);
    // A hop is over at most this long before the piece that completes it is.
    const wait = (piece_length: number): number => hop_length - greatest_common_divisor(hop_length, piece_length);
    this.latency = wait(block_length);
    if (hop_rate !== block_rate) {
      const { _filter: inward } = (this.to_hop_rate = new StreamingResample(block_rate, hop_rate));
      const { _filter: outward } = (this.to_block_rate = new StreamingResample(hop_rate, block_rate));
      // Each filter works in whole strides, which last equally long, and needs its width beyond them.
      const strides = 1 + Math.ceil((wait(outward.stride) + outward.width) / outward.stride);
      this.latency = strides * inward.stride + inward.width - 1;
    }
    this.queue = zeros(channels, this.latency);
  }

  /**
   * Takes a block [channels, time], runs each hop that it completes, and gives a block.
   * @param state Where `run_hop` stores tensors, which live on because it is an argument.
   */
  override forward(block: Tensor, run_hop: (hop: Tensor) => Tensor, state: object): Tensor;
  override forward(block: Tensor, run_hop: (hop: Tensor) => Tensor): Tensor {
    const pieces = [this.queue];
    for (const hop of this.framer.forward(this.to_hop_rate?.forward(block) ?? block).unbind(1)) {
      const result = run_hop(hop.contiguous());
      // A processor may give the same tensor each time.
      pieces.push(this.to_block_rate?.forward(result) ?? result.clone());
    }
    const ready = cat(pieces, 1);
    const [output, rest] = ready.tensor_split([block.size(1)], 1) as [Tensor, Tensor];
    this.queue.dispose();
    this.queue = rest;
    return output;
  }
}
