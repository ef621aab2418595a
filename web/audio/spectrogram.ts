// torchaudio's spectrogram of a whole waveform.
import { hann_window, nn, stft, type Tensor } from '../index.js';
import {
  type Arguments,
  BOOLEAN,
  COUNT,
  DICT,
  FUNCTION,
  one_of,
  POSITIVE,
  read_arguments,
  type Signature,
} from './arguments.js';
import { as_batch, leading_sizes } from './shapes.js';

export type WindowFunction = (window_length: number, named: never) => Tensor;
export type Normalization = boolean | 'window' | 'frame_length';
export type PadMode = 'constant' | 'reflect' | 'replicate' | 'circular';

/** The arguments of torchaudio's `Spectrogram`. */
export interface SpectrogramOptions {
  /** The points in each transform. */
  n_fft?: number;
  /** By default, `n_fft`. */
  win_length?: number | null;
  /** By default, half of `win_length`. */
  hop_length?: number | null;
  /** Zeros to add at each end. */
  pad?: number;
  /** Makes the window. By default, `torch.hann_window`. */
  window_fn?: WindowFunction;
  /** The exponent of the magnitudes, or null for complex spectra. */
  power?: number | null;
  /** True is `'window'`, which divides by the window's norm; `'frame_length'` divides by the root of `n_fft`. */
  normalized?: Normalization;
  /** Named arguments for `window_fn`. */
  wkwargs?: object | null;
  /** Pads the waveform so that frames are centred on multiples of the hop. */
  center?: boolean;
  /** How `center` pads. */
  pad_mode?: PadMode;
  /** Leaves out the mirrored half of each spectrum. */
  onesided?: boolean;
}

export const SPECTROGRAM: Signature<SpectrogramOptions> = {
  n_fft: [COUNT, 400],
  win_length: [COUNT, null],
  hop_length: [COUNT, null],
  pad: [['zero or a positive integer', (value) => value === 0 || COUNT[1](value)], 0],
  window_fn: [FUNCTION, hann_window],
  power: [['a positive number or null', (value) => value === null || POSITIVE[1](value)], 2],
  normalized: [one_of(true, false, 'window', 'frame_length'), false],
  wkwargs: [DICT, null],
  center: [BOOLEAN, true],
  pad_mode: [one_of('constant', 'reflect', 'replicate', 'circular'), 'reflect'],
  onesided: [BOOLEAN, true],
};

export interface Spectrogram extends Readonly<Required<Omit<SpectrogramOptions, 'window_fn' | 'wkwargs'>>> {
  readonly win_length: number;
  readonly hop_length: number;
}

/** `torchaudio.transforms.Spectrogram`. */
export class Spectrogram extends nn.Module {
  static override name = 'Spectrogram';
  /** What `window_fn` made. */
  window: Tensor;

  constructor(
    ...args: Arguments<
      [
        n_fft: number,
        win_length: number | null,
        hop_length: number | null,
        pad: number,
        window_fn: WindowFunction,
        power: number | null,
        normalized: Normalization,
        wkwargs: object | null,
        center: boolean,
        pad_mode: PadMode,
        onesided: boolean,
      ],
      SpectrogramOptions
    >
  ) {
    const { window_fn, wkwargs, ...settings } = read_arguments(new.target.name, SPECTROGRAM, args);
    super();
    settings.win_length ??= settings.n_fft;
    settings.hop_length ??= Math.floor(settings.win_length / 2);
    Object.assign(this, settings);
    this.window = new nn.Buffer(window_fn(settings.win_length, (wkwargs ?? {}) as never));
  }

  /** Takes [..., time], and gives [..., bins, frames]. */
  override forward(waveform: Tensor): Tensor {
    const { n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided, pad, power } = this;
    const leading = leading_sizes('Spectrogram: input', waveform, ['time']);
    const signals = as_batch(pad > 0 ? nn.functional.pad(waveform, [pad, pad]) : waveform, leading);
    const by_length = normalized === 'frame_length';
    let spectra = stft(signals, n_fft, hop_length, win_length, window, center, pad_mode, by_length, onesided, true);
    spectra = spectra.view([...leading, ...spectra.shape.slice(1)]);
    if (normalized && !by_length) spectra = spectra.div(window.norm());
    return power === null ? spectra : spectra.abs().pow(power);
  }
}
