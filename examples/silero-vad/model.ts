// Silero VAD's 16 kHz network (https://github.com/snakers4/silero-vad, MIT licence).
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';

export const SAMPLE_RATE = 16_000;
/** New samples in each step. */
export const HOP = 512;
/** Samples of the step before that each step sees too. */
export const CONTEXT = 64;

const WINDOW = 256;
const BINS = WINDOW / 2 + 1;
export const STATE_SIZE = 128;

/** A magnitude spectrogram, by convolution with a stored Fourier basis. */
class Spectrogram extends nn.Module {
  forward_basis_buffer = new nn.Buffer(torch.zeros(2 * BINS, 1, WINDOW));

  override forward(audio: Tensor): Tensor {
    const padded = nn.functional.pad(audio, [0, WINDOW / 4], 'reflect').unsqueeze(1);
    const squares = nn.functional.conv1d(padded, this.forward_basis_buffer, null, WINDOW / 2).square();
    const [real, imaginary] = squares.chunk(2, 1);
    return real.add(imaginary).sqrt();
  }
}

const encoder_block = (inputs: number, outputs: number, stride: number): nn.Sequential =>
  new nn.Sequential(
    ['reparam_conv', new nn.Conv1d(inputs, outputs, 3, { stride, padding: 1 })],
    ['activation', new nn.ReLU()],
  );

class Decoder extends nn.Module {
  rnn = new nn.LSTMCell(STATE_SIZE, STATE_SIZE);
  decoder = new nn.Sequential(new nn.Dropout(0.1), new nn.ReLU(), new nn.Conv1d(STATE_SIZE, 1, 1), new nn.Sigmoid());

  override forward(features: Tensor, state: Tensor): [probability: Tensor, state: Tensor] {
    const [h, c] = this.rnn.forward(features.squeeze(-1), [state.index(0), state.index(1)]);
    return [this.decoder.forward(h.unsqueeze(-1)).mean(-1), torch.stack([h, c])];
  }
}

export class SileroVad extends nn.Module {
  stft = new Spectrogram();
  encoder = new nn.Sequential(
    encoder_block(BINS, 128, 1),
    encoder_block(128, 64, 2),
    encoder_block(64, 64, 2),
    encoder_block(64, STATE_SIZE, 1),
  );
  decoder = new Decoder();

  /** Takes [batch, CONTEXT + HOP] samples and a state [2, batch, 128]; gives the chance of speech and the next state. */
  override forward(input: Tensor, state: Tensor): [probability: Tensor, state: Tensor] {
    return this.decoder.forward(this.encoder.forward(this.stft.forward(input)), state);
  }
}
