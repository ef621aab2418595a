import type * as audio from 'torchlet/audio';

import { FRAME, HOP, SAMPLE_RATE } from '../../examples/gtcrn/denoise.ts';
import { show_figures } from '../ui/figures.ts';
import { show_percent, show_time } from '../ui/format.ts';

/** A worklet's clock counts whole milliseconds, so this many of its reports are averaged. */
const REPORTS = 8;
const TRANSFORM_DELAY_SECONDS = (FRAME - HOP) / SAMPLE_RATE;

/** Empties the figures, and gives a function that shows each report with the node's latency. */
export function start_meter(figures: HTMLElement): (timing: audio.Timing, latency: number) => void {
  let reports: audio.Timing[] = [];
  const mean = (field: keyof audio.Timing): number =>
    reports.reduce((sum, report) => sum + report[field] / reports.length, 0);

  function show(latency?: number): void {
    show_figures(figures, {
      'for each 16 ms of audio': mean('hop_ms') > 0 ? show_time(mean('hop_ms')) : '–',
      'of the audio thread': mean('load') > 0 ? show_percent(mean('load')) : '–',
      'of delay added': latency === undefined ? '–' : show_time(1000 * (latency + TRANSFORM_DELAY_SECONDS)),
    });
  }

  show();
  return (timing, latency) => {
    reports = [...reports, timing].slice(-REPORTS);
    show(latency);
  };
}
