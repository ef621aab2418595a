// Band-limited resampling with torchaudio's filters: a windowed sinc for each phase, applied as one strided convolution.
import { arange, nn, ones, scope, type Tensor, tensor, zeros } from '../index.js';
import { ANY, type Arguments, COUNT, NUMBER, one_of, POSITIVE, read_arguments, type Signature } from './arguments.js';
import { Stream } from './framing.js';
import { as_batch, greatest_common_divisor, leading_sizes } from './shapes.js';

export type ResamplingMethod = 'sinc_interp_hann' | 'sinc_interp_kaiser';

/** The arguments of torchaudio's `Resample`. */
export interface ResampleOptions {
  /** The input's rate. */
  orig_freq?: number;
  /** The output's rate. */
  new_freq?: number;
  /** The window on the sinc. */
  resampling_method?: ResamplingMethod;
  /** The zero crossings of the sinc on each side. More are sharper and slower. */
  lowpass_filter_width?: number;
  /** The cut-off, as a fraction of the lower rate's Nyquist frequency. */
  rolloff?: number;
  /** The shape of Kaiser's window. */
  beta?: number | null;
}

type ResampleArguments = Arguments<
  [
    orig_freq: number,
    new_freq: number,
    resampling_method: ResamplingMethod,
    lowpass_filter_width: number,
    rolloff: number,
    beta: number | null,
  ],
  ResampleOptions
>;

interface Filter {
  /** A filter for each phase, [phases, 1, taps]. */
  kernel: Tensor;
  /** The input samples for one output of every phase. */
  stride: number;
  /** The taps on each side of a stride. */
  width: number;
}

const KAISER_BETA = 14.769656459379492;

const SIGNATURE: Signature<ResampleOptions> = {
  orig_freq: [COUNT, 16_000],
  new_freq: [COUNT, 16_000],
  resampling_method: [one_of('sinc_interp_hann', 'sinc_interp_kaiser'), 'sinc_interp_hann'],
  lowpass_filter_width: [COUNT, 6],
  rolloff: [POSITIVE, 0.99],
  beta: [NUMBER, null],
};

function design_filter(settings: Required<ResampleOptions>): Filter {
  const { orig_freq, new_freq, resampling_method, lowpass_filter_width: crossings, rolloff, beta } = settings;
  if (orig_freq === new_freq) return { kernel: ones(1, 1, 1), stride: 1, width: 0 };
  const divisor = greatest_common_divisor(orig_freq, new_freq);
  const [stride, phases] = [orig_freq / divisor, new_freq / divisor];
  const cutoff = (Math.min(stride, phases) * rolloff) / stride;
  const width = Math.ceil((crossings * stride) / (Math.min(stride, phases) * rolloff));

  const kernel = scope(() => {
    // Times are subtracted as whole ticks of a clock common to both rates, since float32 would cancel their digits.
    const ticks = arange(-width, width + stride)
      .mul(phases)
      .sub(arange(phases).mul(stride).view(phases, 1, 1));
    const times = ticks
      .float()
      .mul(cutoff / phases)
      .clamp(-crossings, crossings);
    const places = times.div(crossings);
    const shape = beta ?? KAISER_BETA;
    const window =
      resampling_method === 'sinc_interp_hann'
        ? places
            .mul(Math.PI / 2)
            .cos()
            .square()
        : places.square().neg().add(1).sqrt().mul(shape).i0().div(tensor(shape).i0());
    const angles = times.mul(Math.PI);
    return angles.sin().div(angles).masked_fill(angles.eq(0), 1).mul(window).mul(cutoff);
  });
  return { kernel, stride, width };
}

/** Every whole stride of a signal that has the filter's width to spare at each end. */
function apply_filter({ kernel, stride }: Filter, signal: Tensor, leading: number[]): Tensor {
  const phases = nn.functional.conv1d(as_batch(signal, leading).unsqueeze(1), kernel, null, stride);
  return phases.mT.reshape([...leading, phases.size(1) * phases.size(2)]);
}

/**
 * The rest of a signal that has the filter's width before it, and silence after.
 * @param given How many samples came out before these.
 */
function filter_to_end(filter: Filter, signal: Tensor, leading: number[], given = 0): Tensor {
  const { kernel, stride, width } = filter;
  const rest = apply_filter(filter, nn.functional.pad(signal, [0, width + stride]), leading);
  const total = given + ((signal.size(-1) - width) * kernel.size(0)) / stride;
  // torchaudio rounds the length in float32, which can cost a long signal its last sample, unless the rates are equal.
  const length = Math.ceil(width > 0 ? Math.fround(total) : total) - given;
  return rest.index('...', `:${Math.max(length, 0)}`);
}

function filter_whole(subject: string, filter: Filter, waveform: Tensor): Tensor {
  const leading = leading_sizes(subject, waveform, ['time']);
  return filter_to_end(filter, nn.functional.pad(waveform, [filter.width, 0]), leading);
}

/** `torchaudio.functional.resample`: a whole waveform [..., time] at another rate. */
export function resample(
  waveform: Tensor,
  ...args: Arguments<
    [
      orig_freq: number,
      new_freq: number,
      lowpass_filter_width: number,
      rolloff: number,
      resampling_method: ResamplingMethod,
      beta: number | null,
    ],
    ResampleOptions
  >
): Tensor;
export function resample(...args: unknown[]): Tensor {
  const { lowpass_filter_width, rolloff, resampling_method, beta } = SIGNATURE;
  const settings = read_arguments<ResampleOptions & { waveform: Tensor }>(
    'resample',
    { waveform: [ANY], orig_freq: [COUNT], new_freq: [COUNT], lowpass_filter_width, rolloff, resampling_method, beta },
    args,
  );
  return scope(() => filter_whole('resample: waveform', design_filter(settings), settings.waveform));
}

export interface Resample extends Readonly<Required<ResampleOptions>>, Filter {}

/** `torchaudio.transforms.Resample`: `resample` with its filter made once. */
export class Resample extends nn.Module {
  static override name = 'Resample';

  constructor(...args: ResampleArguments) {
    const settings = read_arguments(new.target.name, SIGNATURE, args);
    super();
    Object.assign(this, settings, design_filter(settings));
    if (this.orig_freq !== this.new_freq) this.kernel = new nn.Buffer(this.kernel);
  }

  override forward(waveform: Tensor): Tensor {
    return filter_whole('Resample: input', this, waveform);
  }
}

/** `Resample` for a stream: the results of `forward`, followed by that of `flush`, are those for the whole waveform. */
export class StreamingResample extends Stream {
  static override name = 'StreamingResample';
  /** @internal */
  _filter: Filter;
  /** @internal How many samples this stream has given. */
  _given = 0;

  constructor(...args: ResampleArguments) {
    const filter = design_filter(read_arguments(new.target.name, SIGNATURE, args));
    super(filter.kernel.size(2), filter.stride);
    this._filter = filter;
  }

  /** Takes the next samples [..., time], and gives as many at the new rate as they decide, which may be none. */
  override forward(samples: Tensor): Tensor {
    const result = this._advance(samples, this._filter.width, (signal, strides, leading) =>
      strides > 0 ? apply_filter(this._filter, signal, leading) : zeros([...leading, 0]),
    );
    this._given += result.size(-1);
    return result;
  }

  override reset(): void {
    super.reset();
    this._given = 0;
  }

  /** Ends the stream, and gives its last samples. */
  flush(): Tensor {
    const { pending, _filter, _given } = this;
    const last = pending ? scope(() => filter_to_end(_filter, pending, pending.shape.slice(0, -1), _given)) : zeros(0);
    this.reset();
    return last;
  }
}
