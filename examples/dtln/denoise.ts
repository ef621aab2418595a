import * as torch from 'torchlet';
import { Framer, OverlapAdd } from 'torchlet/audio';

import { type Dtln, FRAME, HOP } from './model.ts';

/** Denoises a clip 128 samples at a time, as a live stream would. The result lags by 384 samples. */
export function denoise(model: Dtln, audio: Float32Array): Float32Array {
  const framer = new Framer(FRAME, HOP);
  const adder = new OverlapAdd(FRAME, HOP);
  const padded = torch.nn.functional.pad(torch.tensor(audio).unsqueeze(0), [0, HOP - 1]);
  const frames = framer.forward(padded).split(1, 1);
  const hops = frames.map((frame) => adder.forward(model.forward(frame)));
  return torch.cat(hops, 1).narrow(1, 0, audio.length).data(new Float32Array(audio.length));
}
