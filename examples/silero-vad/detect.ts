// Runs the network over a clip, and turns its probabilities into segments.
import * as torch from 'torchlet';
import { Framer } from 'torchlet/audio';

import { CONTEXT, HOP, SAMPLE_RATE, type SileroVad, STATE_SIZE } from './model.ts';

const ENTER_SPEECH = 0.5;
const LEAVE_SPEECH = 0.35;

/** The chance of speech in each 32 ms of 16 kHz audio. */
export function speech_probabilities(model: SileroVad, audio: Float32Array): number[] {
  const padded = torch.nn.functional.pad(torch.tensor(audio).unsqueeze(0), [0, HOP - 1]);
  const probabilities = [];
  let state = torch.zeros(2, 1, STATE_SIZE);
  for (const frame of new Framer(CONTEXT + HOP, HOP).forward(padded).unbind(1)) {
    const [probability, next] = model.forward(frame, state);
    state = next;
    probabilities.push(probability.item());
  }
  return probabilities;
}

/** Where speech starts and ends, in seconds. */
export function speech_segments(probabilities: number[]): { start: number; end: number }[] {
  const seconds = (step: number): number => (step * HOP) / SAMPLE_RATE;
  const segments = [];
  let start: number | undefined;
  for (const [step, probability] of [...probabilities, 0].entries()) {
    if (start === undefined && probability >= ENTER_SPEECH) start = step;
    if (start !== undefined && probability < LEAVE_SPEECH) {
      segments.push({ start: seconds(start), end: seconds(step) });
      start = undefined;
    }
  }
  return segments;
}
