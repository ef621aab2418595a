// Axes around a drawing. The labels are HTML, so a plot fits any width without being drawn again.
import './plot.css';

import { element, styled, svg_element } from './elements.ts';
import { show_number } from './format.ts';

export type Range = [least: number, most: number];
/** A label, and how far along its axis it is, from 0 to 1. */
export type Tick = [share: number, label: string];

export interface Line {
  values: ArrayLike<number>;
  /** A class of `plot.css`. */
  look?: 'guide' | 'area';
}

/** The range of the finite values, which is never empty. */
export function range_of(...lists: ArrayLike<number>[]): Range {
  let [least, most] = [Infinity, -Infinity];
  for (const value of lists.flatMap((list) => Array.from(list)).filter(Number.isFinite)) {
    [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  if (least > most) return [-1, 1];
  const margin = least === most ? Math.abs(least) || 1 : 0;
  return [least - margin, most + margin];
}

/** About five round numbers within the range. */
export function round_ticks([least, most]: Range): Tick[] {
  const span = most - least;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * [1, 2, 5, 10].find((multiple) => span / (multiple * power) <= 6)!;
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, at) => {
    const value = (first + at) * step || 0;
    return [(value - least) / span, show_number(value, 4)];
  });
}

export function plot(drawing: Element, description: string, across: Tick[], up: Tick[]): HTMLElement {
  const labels = (axis: string, ticks: Tick[]): HTMLElement[] =>
    ticks.map(([share, label]) => styled(element('span', { class: axis }, label), { '--at': `${100 * share}%` }));
  const frame = element('div', {}, drawing, ...labels('across', across), ...labels('up', up));
  return element('div', { class: 'plot', role: 'img', 'aria-label': description }, frame);
}

/** Draws lines whose values are spread evenly over the width, in a range. A value that is not finite is a gap. */
export function draw_lines(lines: Line[], [least, most]: Range, across: Tick[] = [], up: Tick[] = []): SVGElement {
  const paths = lines.map(({ values, look }) => {
    const steps = Array.from(values, (value, at) => {
      if (!Number.isFinite(value)) return '';
      const [x, y] = [at / Math.max(values.length - 1, 1), (most - value) / (most - least)];
      // The `h0` makes a dot of a value that has no neighbours.
      return Number.isFinite(values[at - 1]) ? `L${x.toFixed(4)} ${y.toFixed(4)}` : `M${x} ${y}h0`;
    });
    return svg_element('path', { class: `line ${look ?? ''}`, d: steps.join('') + (look === 'area' ? 'V1H0Z' : '') });
  });
  const grid = [...across.map(([share]) => `M${share} 0V1`), ...up.map(([share]) => `M0 ${1 - share}H1`)].join('');
  const attributes = { viewBox: '0 0 1 1', preserveAspectRatio: 'none' };
  return svg_element('svg', attributes, svg_element('path', { class: 'grid', d: grid }), ...paths);
}

export function line_plot(description: string, lines: Line[], width: Range): HTMLElement {
  const [least, most] = range_of(...lines.map(({ values }) => values));
  const margin = 0.06 * (most - least);
  const height: Range = [least - margin, most + margin];
  const [across, up] = [round_ticks(width), round_ticks(height)];
  return plot(draw_lines(lines, height, across, up), description, across, up);
}
