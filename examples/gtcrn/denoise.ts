import * as torch from 'torchlet';

import type { Gtcrn } from './model.ts';

export const SAMPLE_RATE = 16_000;
const FRAME = 512;
const HOP = 256;

/** Denoises a clip, `frames_per_call` at a time: 1 as a live stream would, or by default all at once. */
export function denoise(model: Gtcrn, audio: Float32Array, frames_per_call?: number): Float32Array {
  const settings = { hop_length: HOP, window: torch.hann_window(FRAME).sqrt() };
  const noisy = torch.stft(torch.tensor(audio).unsqueeze(0), FRAME, { ...settings, return_complex: true });
  const pieces = torch.view_as_real(noisy).split(frames_per_call ?? noisy.size(2), 2);
  const clean = torch.view_as_complex(
    torch.cat(
      pieces.map((piece) => model.forward(piece)),
      2,
    ),
  );
  return torch.istft(clean, FRAME, { ...settings, length: audio.length }).data(new Float32Array(audio.length));
}
