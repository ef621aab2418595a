import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';
import * as audio from 'torchlet/audio';

import { CONTEXT, HOP, SileroVad, STATE_SIZE } from '../../examples/silero-vad/model.ts';

/** Silero VAD on a stream that comes in pieces of any length. */
export class SpeechTracker extends nn.Module {
  model = new SileroVad();
  framer = new audio.Framer(CONTEXT + HOP, HOP);
  state = torch.zeros(2, 1, STATE_SIZE);
  chance = 0;

  constructor(weights: Uint8Array) {
    super();
    this.model.load_state_dict(torch.load_sync(weights), { prefix: '_model.' });
  }

  /** Takes [1, samples], and gives the latest chance of speech. */
  override forward(samples: Tensor): number {
    for (const frame of this.framer.forward(samples).unbind(1)) {
      const [chance, state] = this.model.forward(frame, this.state);
      [this.chance, this.state] = [chance.item(), state];
    }
    return this.chance;
  }
}
