// A small model with a denoiser's parts, for both the page and the worklet.
import { StreamingISTFT, StreamingSTFT } from '/dist/audio/index.js';
import * as torch from '/dist/index.js';

const { nn } = torch;

export class Denoiser extends nn.Module {
  settings = { hop_length: 256, window: torch.hann_window(512).sqrt() };
  stft = new StreamingSTFT(512, this.settings);
  istft = new StreamingISTFT(512, this.settings);
  gru = new nn.GRU(257, 16, { batch_first: true });
  head = new nn.Linear(16, 257);
  state = null;

  mask(spectra) {
    const [hidden, state] = this.gru.forward(spectra.abs().mT, this.state);
    this.state = state;
    return spectra.mul(this.head.forward(hidden).sigmoid().mT);
  }

  forward(samples) {
    return this.istft.forward(this.mask(this.stft.forward(samples)));
  }
}
