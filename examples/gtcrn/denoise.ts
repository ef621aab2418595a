import * as torch from 'torchlet';
import { StreamingISTFT, StreamingSTFT } from 'torchlet/audio';

import type { Gtcrn } from './model.ts';

export const SAMPLE_RATE = 16_000;
export const HOP = 256;
export const FRAME = 512;

/** The network between its transforms. It takes samples [1, time] in pieces of any length, and gives them a hop late. */
export class Denoiser extends torch.nn.Module {
  model: Gtcrn;
  stft: StreamingSTFT;
  istft: StreamingISTFT;

  constructor(model: Gtcrn) {
    super();
    const settings = { hop_length: HOP, window: torch.hann_window(FRAME).sqrt() };
    this.model = model;
    this.stft = new StreamingSTFT(FRAME, settings);
    this.istft = new StreamingISTFT(FRAME, settings);
  }

  override forward(samples: torch.Tensor): torch.Tensor {
    const noisy = torch.view_as_real(this.stft.forward(samples));
    return noisy.size(2) > 0 ? this.istft.forward(torch.view_as_complex(this.model.forward(noisy))) : torch.zeros(1, 0);
  }
}

/** Denoises a clip, `frames_per_call` at a time: 1 as a live stream would, or by default all at once. */
export function denoise(model: Gtcrn, audio: Float32Array, frames_per_call?: number): Float32Array {
  const denoiser = new Denoiser(model);
  // The authors' frames are centred on a clip that is mirrored at each end, so its start replaces a stream's zeros.
  const shortfall = Math.ceil(audio.length / HOP) * HOP - audio.length;
  const padded = torch.nn.functional.pad(torch.tensor(audio).unsqueeze(0), [HOP, shortfall + HOP], 'reflect');
  const [start, rest] = padded.tensor_split([HOP], 1);
  denoiser.stft.forward(start);

  const pieces = rest.split(frames_per_call ? frames_per_call * HOP : rest.size(1), 1);
  const clean = torch.cat(
    pieces.map((piece) => denoiser.forward(piece)),
    1,
  );
  return clean.narrow(1, HOP, audio.length).data(new Float32Array(audio.length));
}
