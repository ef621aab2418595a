// Shows the weights' download, and what went wrong with it.
import { find } from '../ui/elements.ts';
import { show_bytes } from '../ui/format.ts';
import { Status } from '../ui/status.ts';
import { fetch_weights, origin_of, TOTAL_BYTES, type Weights } from './weights.ts';

/** Adds what it can to `weights`. The visitor may skip the wait, and after a failure, `retry`. */
export async function get_weights(stage: HTMLElement, weights: Weights, retry: () => void): Promise<void> {
  const panel = find(stage, '.weights');
  const status = new Status(find(panel, '.status'));
  // One button does both, so that it keeps the keyboard's focus.
  const offer = (textContent: string, onclick: () => void): unknown =>
    Object.assign(find(panel, 'button'), { textContent, onclick });
  const controller = new AbortController();
  offer('Skip', () => controller.abort());

  const show_progress = (loaded: number): void =>
    status.busy(`Downloading the weights: ${show_bytes(loaded)} of about 3 MB`, loaded / TOTAL_BYTES);
  show_progress(0);
  const problems = await fetch_weights(weights, show_progress, controller.signal);

  find(stage, '.origin').textContent = origin_of(weights);
  panel.hidden = problems.length === 0;
  if (panel.hidden) return status.clear();

  const outcome = weights.gtcrn
    ? 'Without Silero VAD’s weights, there is no speech track.'
    : 'Without GTCRN’s weights, here is a denoiser that needs none: Hardshrink on the spectrum.';
  status.fail(outcome, problems.join('\n'));
  offer('Try again', retry);
}
