// Cuts a stream that arrives in pieces of any length into frames, and adds frames back into a stream.
import { cat, nn, type Tensor, zeros } from '../index.js';
import { type Arguments, COUNT, read_arguments, type Signature } from './arguments.js';
import { as_batch, leading_sizes } from './shapes.js';

/** How a stream is cut into frames. */
export interface FramingOptions {
  /** The samples in a frame. */
  frame_length?: number;
  /** The samples from one frame's start to the next. By default, frames do not overlap. */
  hop_length?: number | null;
}

type FramingArguments = Arguments<[frame_length: number, hop_length: number | null], FramingOptions>;

/** A module that takes a stream a piece at a time, and carries samples from each call to the next. */
export abstract class Stream extends nn.Module {
  /** The samples in a frame. */
  readonly frame_length: number;
  /** The samples from one frame's start to the next. */
  readonly hop_length: number;
  /** What is carried over, or null before the first call. */
  pending: Tensor | null = null;

  constructor(...args: FramingArguments) {
    super();
    const signature: Signature<FramingOptions> = { frame_length: [COUNT], hop_length: [COUNT, null] };
    const { frame_length, hop_length } = read_arguments(new.target.name, signature, args);
    this.frame_length = frame_length;
    this.hop_length = hop_length ?? frame_length;
    if (this.hop_length > frame_length) {
      throw new RangeError(`${new.target.name}: hop_length must be at most ${frame_length}, got ${hop_length}`);
    }
  }

  /** Forgets the stream so far. */
  reset(): void {
    this.pending?.dispose();
    this.pending = null;
  }

  /** @internal Checks a piece against those before it, and gives its sizes before `last`. */
  _check(piece: Tensor, last: (number | string)[], dtype?: 'complex64'): number[] {
    return leading_sizes(`${this.constructor.name}: input`, piece, last, this.pending?.shape.slice(0, -1), dtype);
  }

  /** @internal Keeps a copy of `signal` from `start` on. */
  _carry(signal: Tensor, start: number): void {
    const rest = signal.narrow(-1, start, signal.size(-1) - start).clone();
    this.pending?.dispose();
    this.pending = rest;
  }

  /**
   * @internal Puts a piece after what is pending, and gives `transform`'s result for the whole frames in that.
   * @param lead How many zeros the stream starts with.
   */
  _advance(
    piece: Tensor,
    lead: number,
    transform: (signal: Tensor, frames: number, leading: number[]) => Tensor,
  ): Tensor {
    const leading = this._check(piece, ['time']);
    const signal = cat([this.pending ?? zeros([...leading, lead]), piece], -1);
    const frames = Math.max(Math.floor((signal.size(-1) - this.frame_length) / this.hop_length) + 1, 0);
    const result = transform(signal, frames, leading);
    this._carry(signal, frames * this.hop_length);
    return result;
  }
}

/** Cuts a stream into frames. The first frame ends with the first hop, and has zeros before it. */
export class Framer extends Stream {
  static override name = 'Framer';

  /** Takes the next samples [..., time], and gives the frames that they complete, [..., frames, frame_length]. */
  override forward(samples: Tensor): Tensor {
    const { frame_length, hop_length } = this;
    return this._advance(samples, frame_length - hop_length, (signal, frames, leading) =>
      frames > 0 ? signal.unfold(-1, frame_length, hop_length).contiguous() : zeros([...leading, 0, frame_length]),
    );
  }
}

/** Adds up frames that start a hop apart. After a `Framer`, its output lags by frame_length - hop_length. */
export class OverlapAdd extends Stream {
  static override name = 'OverlapAdd';

  /** Takes the next frames [..., frames, frame_length], and gives a hop of finished samples for each, [..., time]. */
  override forward(frames: Tensor): Tensor {
    const { frame_length, hop_length } = this;
    const leading = this._check(frames, ['frames', frame_length]);
    const finished = frames.size(-2) * hop_length;
    if (finished === 0) return zeros([...leading, 0]);

    const overlap = frame_length - hop_length;
    const sums = nn.functional
      .fold(as_batch(frames, leading).mT, [1, finished + overlap], [1, frame_length], 1, 0, [1, hop_length])
      .view([...leading, finished + overlap]);
    if (this.pending) sums.narrow(-1, 0, overlap).add_(this.pending);
    this._carry(sums, finished);
    return sums.narrow(-1, 0, finished);
  }
}
