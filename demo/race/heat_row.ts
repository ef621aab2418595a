// One row of the race's chart.
import { bar } from '../ui/bars.ts';
import { element } from '../ui/elements.ts';
import { show_time } from '../ui/format.ts';
import type { Heat } from './heats.ts';
import type { Times } from './worker.ts';

export const show_multiple = (multiple: number): string => `${multiple.toFixed(1)}×`;

/** The row before its heat is run, or with its times. */
export function heat_row({ name, detail }: Heat, times?: Times): HTMLElement {
  const title = element('h3', {}, name, element('small', {}, detail));
  if (!times) return element('li', { class: 'waiting' }, title, element('div', { class: 'lanes' }));

  const { ours, peer } = times;
  const [shortest, longest] = [Math.min(ours, peer), Math.max(ours, peer)];
  const label = `Torchlet ${show_time(ours)}, ONNX Runtime Web ${show_time(peer)}`;
  const bars = [bar(ours / longest, show_time(ours)), bar(peer / longest, show_time(peer), 'peer')];
  const outcome = ours <= peer ? 'faster' : 'slower';
  return element(
    'li',
    {},
    title,
    element('div', { class: 'lanes', role: 'img', 'aria-label': label }, ...bars),
    element('p', { class: outcome }, show_multiple(longest / shortest), element('small', {}, ` ${outcome}`)),
  );
}
