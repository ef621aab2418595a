// The short-time Fourier transform and its inverse, for a stream.
import { fft, nn, ones, Tensor } from '../index.js';
import { type Arguments, BOOLEAN, COUNT, read_arguments } from './arguments.js';
import { Framer, OverlapAdd } from './framing.js';
import { leading_sizes } from './shapes.js';

/** As for `torch.stft`. */
export interface StreamingSTFTOptions {
  /** The points in each transform. */
  n_fft?: number;
  /** By default, a quarter of `n_fft`. */
  hop_length?: number | null;
  /** By default, `n_fft`. */
  win_length?: number | null;
  /** By default, rectangular. */
  window?: Tensor | null;
  /** Divides spectra by the root of `n_fft`. */
  normalized?: boolean;
}

type TransformArguments = Arguments<
  [n_fft: number, hop_length: number | null, win_length: number | null, window: Tensor | null, normalized: boolean],
  StreamingSTFTOptions
>;
type Norm = 'ortho' | 'backward';

const LEAST_ENVELOPE = 1e-11; // As in `torch.istft`.

/** The window is centred in `n_fft` points. */
function read_settings(owner: string, args: unknown[]): [n_fft: number, hop: number, window: Tensor, norm: Norm] {
  const { n_fft, hop_length, win_length, window, normalized } = read_arguments<StreamingSTFTOptions>(
    owner,
    {
      n_fft: [COUNT],
      hop_length: [COUNT, null],
      win_length: [COUNT, null],
      window: [['a tensor', (value) => value instanceof Tensor], null],
      normalized: [BOOLEAN, false],
    },
    args,
  );
  const length = win_length ?? n_fft;
  const spare = n_fft - length;
  if (spare < 0) throw new RangeError(`${owner}: win_length must be at most ${n_fft}, got ${length}`);
  const own = window ?? ones(length);
  leading_sizes(`${owner}: window`, own, [length], []);
  const centred = nn.functional.pad(own, [Math.floor(spare / 2), Math.ceil(spare / 2)]);
  return [n_fft, hop_length ?? Math.floor(n_fft / 4), centred, normalized ? 'ortho' : 'backward'];
}

/** `torch.stft` with `center: false`, of a stream that starts with n_fft - hop_length zeros. */
export class StreamingSTFT extends Framer {
  static override name = 'StreamingSTFT';
  /** The window, centred in `n_fft` points. */
  readonly window: Tensor;
  /** The transform's scaling, as in `torch.fft`. */
  readonly norm: Norm;

  constructor(...args: TransformArguments) {
    const [n_fft, hop_length, window, norm] = read_settings(new.target.name, args);
    super(n_fft, hop_length);
    this.window = window;
    this.norm = norm;
  }

  /** Takes the next samples [..., time], and gives the complex spectra that they complete, [..., bins, frames]. */
  override forward(samples: Tensor): Tensor {
    return fft.rfft(super.forward(samples).mul(this.window), null, -1, this.norm).mT;
  }
}

/** Undoes a `StreamingSTFT` with the same arguments, n_fft - hop_length samples late. */
export class StreamingISTFT extends OverlapAdd {
  static override name = 'StreamingISTFT';
  /** The window, divided by the sum of the squared windows that overlap at each of its points. */
  readonly synthesis_window: Tensor;
  /** The transform's scaling, as in `torch.fft`. */
  readonly norm: Norm;

  constructor(...args: TransformArguments) {
    const [n_fft, hop_length, window, norm] = read_settings(new.target.name, args);
    super(n_fft, hop_length);
    const hops = Math.ceil(n_fft / hop_length);
    const squares = nn.functional.pad(window.square(), [0, hops * hop_length - n_fft]);
    const envelope = squares.view(hops, hop_length).sum(0);
    if (!(envelope.min().item() >= LEAST_ENVELOPE)) {
      throw new RangeError(`${new.target.name}: the overlapped windows must be nonzero at every sample`);
    }
    this.synthesis_window = window.div(envelope.repeat(hops).narrow(0, 0, n_fft));
    this.norm = norm;
  }

  /** Takes the next complex spectra [..., bins, frames], and gives a hop of samples for each, [..., time]. */
  override forward(spectra: Tensor): Tensor {
    this._check(spectra, [Math.floor(this.frame_length / 2) + 1, 'frames'], 'complex64');
    return super.forward(fft.irfft(spectra.mT, this.frame_length, -1, this.norm).mul(this.synthesis_window));
  }
}
