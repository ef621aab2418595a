// torchaudio's mel filter bank, and the spectrogram that goes through it.
import { linspace, nn, pow, scope, type Tensor, where } from '../index.js';
import { type Arguments, COUNT, NUMBER, one_of, pick, POSITIVE, read_arguments, type Signature } from './arguments.js';
import { leading_sizes } from './shapes.js';
import {
  type Normalization,
  type PadMode,
  Spectrogram,
  SPECTROGRAM,
  type SpectrogramOptions,
  type WindowFunction,
} from './spectrogram.js';

export type MelNorm = 'slaney' | null;
export type MelFormula = 'htk' | 'slaney';

/** The arguments of torchaudio's `MelScale`. */
export interface MelScaleOptions {
  /** The number of filters. */
  n_mels?: number;
  /** In Hz. */
  sample_rate?: number;
  /** Where the lowest filter starts, in Hz. */
  f_min?: number;
  /** By default, half of `sample_rate`. */
  f_max?: number | null;
  /** The bins of the spectrogram. */
  n_stft?: number;
  /** `'slaney'` gives every filter the same area, not the same height. */
  norm?: MelNorm;
  /** Whose formula turns Hz into mels. */
  mel_scale?: MelFormula;
}

/** The arguments of torchaudio's `MelSpectrogram`. */
export interface MelSpectrogramOptions extends Omit<MelScaleOptions, 'n_stft'>, Omit<SpectrogramOptions, 'onesided'> {
  power?: number;
  /** The spectrogram is always one-sided. */
  onesided?: true | null;
}

// HTK's scale is logarithmic throughout.
const HTK_MELS_PER_DECADE = 2595;
const HTK_CORNER_HZ = 700;
// Slaney's is linear up to its knee.
const HZ_PER_MEL = 200 / 3;
const KNEE_HZ = 1000;
const KNEE_MEL = KNEE_HZ / HZ_PER_MEL;
const LOG_STEP = Math.log(6.4) / 27;

const MEL_SCALE: Signature<MelScaleOptions> = {
  n_mels: [COUNT, 128],
  sample_rate: [COUNT, 16_000],
  f_min: [NUMBER, 0],
  f_max: [NUMBER, null],
  n_stft: [COUNT, 201],
  norm: [one_of('slaney'), null],
  mel_scale: [one_of('htk', 'slaney'), 'htk'],
};

function to_mel(hz: number, formula: MelFormula): number {
  if (formula === 'htk') return HTK_MELS_PER_DECADE * Math.log10(1 + hz / HTK_CORNER_HZ);
  return hz < KNEE_HZ ? hz / HZ_PER_MEL : KNEE_MEL + Math.log(hz / KNEE_HZ) / LOG_STEP;
}

function to_hz(mels: Tensor, formula: MelFormula): Tensor {
  if (formula === 'htk') return pow(10, mels.div(HTK_MELS_PER_DECADE)).sub(1).mul(HTK_CORNER_HZ);
  return where(mels.lt(KNEE_MEL), mels.mul(HZ_PER_MEL), mels.sub(KNEE_MEL).mul(LOG_STEP).exp().mul(KNEE_HZ));
}

/** A triangle for each mel, from the peak of the one before to that of the one after. */
function filter_bank(owner: string, settings: Required<MelScaleOptions>): Tensor {
  const { n_mels, sample_rate, f_min, n_stft, norm, mel_scale } = settings;
  const nyquist = Math.floor(sample_rate / 2);
  const f_max = settings.f_max ?? nyquist;
  if (f_min >= f_max) throw new RangeError(`${owner}: f_min must be less than f_max, got ${f_min} and ${f_max}`);

  return scope(() => {
    const corners = to_hz(linspace(to_mel(f_min, mel_scale), to_mel(f_max, mel_scale), n_mels + 2), mel_scale);
    const [starts, peaks, ends] = corners.unfold(0, n_mels, 1).unbind() as [Tensor, Tensor, Tensor];
    const bins = linspace(0, nyquist, n_stft).unsqueeze(1);
    const rising = bins.sub(starts).div(peaks.sub(starts));
    const triangles = rising.minimum(ends.sub(bins).div(ends.sub(peaks))).clamp_min(0);
    return norm ? triangles.mul(2).div(ends.sub(starts)) : triangles;
  });
}

/** `torchaudio.functional.melscale_fbanks`: the matrix [n_freqs, n_mels] that takes spectra to mels. */
export function melscale_fbanks(
  ...args: Arguments<
    [
      n_freqs: number,
      f_min: number,
      f_max: number,
      n_mels: number,
      sample_rate: number,
      norm: MelNorm,
      mel_scale: MelFormula,
    ],
    Omit<MelScaleOptions, 'n_stft'> & { n_freqs?: number }
  >
): Tensor {
  const { norm, mel_scale } = MEL_SCALE;
  const settings = read_arguments<Omit<MelScaleOptions, 'n_stft'> & { n_freqs: number }>(
    'melscale_fbanks',
    { n_freqs: [COUNT], f_min: [NUMBER], f_max: [NUMBER], n_mels: [COUNT], sample_rate: [COUNT], norm, mel_scale },
    args,
  );
  return filter_bank('melscale_fbanks', { ...settings, n_stft: settings.n_freqs });
}

export interface MelScale extends Readonly<Required<MelScaleOptions>> {
  /** Where the highest filter ends, in Hz. */
  readonly f_max: number;
}

/** `torchaudio.transforms.MelScale`. */
export class MelScale extends nn.Module {
  static override name = 'MelScale';
  /** The filter bank, [n_stft, n_mels]. */
  fb: Tensor;

  constructor(
    ...args: Arguments<
      [
        n_mels: number,
        sample_rate: number,
        f_min: number,
        f_max: number | null,
        n_stft: number,
        norm: MelNorm,
        mel_scale: MelFormula,
      ],
      MelScaleOptions
    >
  ) {
    const settings = read_arguments(new.target.name, MEL_SCALE, args);
    super();
    settings.f_max ??= Math.floor(settings.sample_rate / 2);
    Object.assign(this, settings);
    this.fb = new nn.Buffer(filter_bank(new.target.name, settings));
  }

  /** Takes [..., n_stft, frames], and gives [..., n_mels, frames]. */
  override forward(specgram: Tensor): Tensor {
    leading_sizes('MelScale: input', specgram, [this.n_stft, 'frames']);
    return specgram.mT.matmul(this.fb).mT;
  }
}

type Shown = Required<Omit<MelSpectrogramOptions, 'window_fn' | 'wkwargs' | 'onesided' | 'mel_scale'>>;
export interface MelSpectrogram extends Readonly<Shown> {
  readonly win_length: number;
  readonly hop_length: number;
}

/** `torchaudio.transforms.MelSpectrogram`, with the same keys in its state dict. */
export class MelSpectrogram extends nn.Module {
  static override name = 'MelSpectrogram';
  /** The first step. */
  declare spectrogram: Spectrogram;
  /** The second step. */
  declare mel_scale: MelScale;

  constructor(
    ...args: Arguments<
      [
        sample_rate: number,
        n_fft: number,
        win_length: number | null,
        hop_length: number | null,
        f_min: number,
        f_max: number | null,
        pad: number,
        n_mels: number,
        window_fn: WindowFunction,
        power: number,
        normalized: Normalization,
        wkwargs: object | null,
        center: boolean,
        pad_mode: PadMode,
        onesided: true | null,
        norm: MelNorm,
        mel_scale: MelFormula,
      ],
      MelSpectrogramOptions
    >
  ) {
    const { sample_rate, f_min, f_max, n_mels, norm, mel_scale } = MEL_SCALE;
    const { n_fft, win_length, hop_length, pad, window_fn, normalized, wkwargs, center, pad_mode } = SPECTROGRAM;
    // prettier-ignore
    const settings = read_arguments<MelSpectrogramOptions>(new.target.name, {
      sample_rate, n_fft, win_length, hop_length, f_min, f_max, pad, n_mels, window_fn, power: [POSITIVE, 2],
      normalized, wkwargs, center, pad_mode, onesided: [one_of(true), null], norm, mel_scale,
    }, args);
    super();
    const spectrogram = new Spectrogram({ ...pick(settings, SPECTROGRAM), onesided: true });
    const scale = new MelScale({ ...pick(settings, MEL_SCALE), n_stft: Math.floor(settings.n_fft / 2) + 1 });
    // The spectrogram's arguments have their defaults worked out, and none is a function, which `clone` would refuse.
    Object.assign(this, { spectrogram }, pick(spectrogram, SPECTROGRAM), pick(settings, MEL_SCALE));
    this.mel_scale = scale;
  }

  /** Takes [..., time], and gives [..., n_mels, frames]. */
  override forward(waveform: Tensor): Tensor {
    return this.mel_scale.forward(this.spectrogram.forward(waveform));
  }
}
