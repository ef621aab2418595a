// DTLN (https://github.com/lhwcv/DTLN_pytorch, Apache-2.0 licence), which removes noise from 16 kHz speech.
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';

export const SAMPLE_RATE = 16_000;
export const FRAME = 512;
export const HOP = 128;

const BINS = FRAME / 2 + 1;
const FEATURES = 256;
const WIDTH = 128;
const LEAST_MAGNITUDE = Math.sqrt(2 ** -23);

/** Two LSTMs that make a mask, and remember the frames before. */
class Separator extends nn.Module {
  rnn1: nn.LSTM;
  rnn2 = new nn.LSTM(WIDTH, WIDTH, { batch_first: true });
  dense: nn.Linear;
  state1: [Tensor, Tensor] | null = null;
  state2: [Tensor, Tensor] | null = null;

  constructor(size: number) {
    super();
    this.rnn1 = new nn.LSTM(size, WIDTH, { batch_first: true });
    this.dense = new nn.Linear(WIDTH, size);
  }

  override forward(features: Tensor): Tensor {
    let hidden;
    [hidden, this.state1] = this.rnn1.forward(features, this.state1);
    [hidden, this.state2] = this.rnn2.forward(hidden, this.state2);
    return this.dense.forward(hidden).sigmoid();
  }
}

class FeatureNorm extends nn.Module {
  gamma = new nn.Parameter(torch.ones(1, 1, FEATURES));
  beta = new nn.Parameter(torch.zeros(1, 1, FEATURES));

  override forward(features: Tensor): Tensor {
    return this.beta.addcmul(nn.functional.layer_norm(features, [FEATURES], null, null, 1e-7), this.gamma);
  }
}

export class Dtln extends nn.Module {
  sep1 = new Separator(BINS);
  encoder_conv1 = new nn.Conv1d(FRAME, FEATURES, 1, { bias: false });
  encoder_norm1 = new FeatureNorm();
  sep2 = new Separator(FEATURES);
  decoder_conv1 = new nn.Conv1d(FEATURES, FRAME, 1, { bias: false });

  /** Takes the next frames [1, frames, 512], which start 128 samples apart, and gives frames to overlap and add. */
  override forward(frames: Tensor): Tensor {
    const spectrum = torch.fft.rfft(frames);
    const masked = torch.fft.irfft(spectrum.mul(this.sep1.forward(spectrum.abs().clamp_min(LEAST_MAGNITUDE))));
    const features = this.encoder_conv1.forward(masked.transpose(1, 2)).transpose(1, 2);
    const mask = this.sep2.forward(this.encoder_norm1.forward(features));
    return this.decoder_conv1.forward(features.mul(mask).transpose(1, 2)).transpose(1, 2);
  }
}
