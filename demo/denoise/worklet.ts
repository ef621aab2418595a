// The denoiser, which runs on the audio thread.
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';
import * as audio from 'torchlet/audio';

import { FRAME, HOP, SAMPLE_RATE } from '../../examples/gtcrn/denoise.ts';
import { Gtcrn } from '../../examples/gtcrn/model.ts';
import type { Settings } from './messages.ts';
import { SpeechTracker } from './speech_tracker.ts';

audio.register_processor<Settings>('denoiser', (context) => {
  const { files, post } = context;
  let settings = context.options;

  const window = torch.hann_window(FRAME).sqrt();
  const framing = { hop_length: HOP, window };
  const stft = new audio.StreamingSTFT(FRAME, framing);
  const istft = new audio.StreamingISTFT(FRAME, framing);

  const gtcrn = files.gtcrn && new Gtcrn();
  gtcrn?.load_state_dict(torch.load_sync(files.gtcrn));
  const vad = files.vad && new SpeechTracker(files.vad);
  const shrink = new nn.Hardshrink();

  function denoise(noisy: Tensor): Tensor {
    if (settings.method === 'gtcrn') {
      const clean = gtcrn.forward(torch.view_as_real(noisy));
      return torch.view_as_complex(clean);
    }
    // No weights: drop each frequency that is within λ.
    shrink.options().lambda(settings.lambda);
    const magnitude = shrink.forward(noisy.abs());
    return torch.polar(magnitude, noisy.angle());
  }

  return {
    sample_rate: SAMPLE_RATE,
    hop_length: HOP,
    process(input) {
      const noisy = stft.forward(input);
      const clean = denoise(noisy);
      const speech = vad?.forward(input);
      post({ before: noisy.abs(), after: clean.abs(), speech });

      // One inverse serves both, so A and B stay in step.
      const { hear } = settings;
      const chosen = hear === 'original' ? noisy : clean;
      const output = istft.forward(chosen);
      return hear === 'nothing' ? output.zero_() : output;
    },
    on_message(message) {
      settings = message as Settings;
    },
  };
});
