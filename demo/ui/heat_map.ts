// Grids of numbers as colours.
import { element, styled } from './elements.ts';
import { show_number } from './format.ts';
import { plot, range_of, type Tick } from './plot.ts';

/** Evenly spaced colours, as red, green and blue. */
type Ramp = number[][];

/** From nothing to much. */
export const EMBER: Ramp = [
  [20, 14, 16],
  [72, 20, 58],
  [170, 40, 50],
  [240, 110, 30],
  [255, 196, 80],
  [255, 248, 214],
];

/** From negative, through zero, to positive. */
const COOL_TO_HOT: Ramp = [
  [170, 240, 245],
  [36, 130, 155],
  [24, 20, 22],
  [214, 72, 24],
  [255, 214, 120],
];

/** Paints one pixel with the colour at `share` of the ramp. NaN is left clear. */
export function paint(image: ImageData, x: number, y: number, ramp: Ramp, share: number): void {
  if (Number.isNaN(share)) return;
  const position = Math.max(0, Math.min(share, 1)) * (ramp.length - 1);
  const below = Math.min(Math.floor(position), ramp.length - 2);
  const start = 4 * (y * image.width + x);
  for (let channel = 0; channel < 3; channel += 1) {
    const [from, to] = [ramp[below][channel], ramp[below + 1][channel]];
    image.data[start + channel] = from + (to - from) * (position - below);
  }
  image.data[start + 3] = 255;
}

/** Row-major values that may have either sign. */
export interface Grid {
  values: Float32Array;
  columns: number;
}

/** A grid with its first row on top, and the scale of its colours. */
export function heat_map(description: string, { values, columns }: Grid, across: Tick[], up: Tick[]): HTMLElement {
  const largest = Math.max(...range_of(values).map(Math.abs));
  const image = new ImageData(columns, values.length / columns);
  values.forEach((value, at) => {
    paint(image, at % columns, Math.floor(at / columns), COOL_TO_HOT, 0.5 + value / largest / 2);
  });
  const canvas = element('canvas', { width: image.width, height: image.height });
  canvas.getContext('2d')!.putImageData(image, 0, 0);

  const colours = COOL_TO_HOT.map((colour) => `rgb(${colour.join(' ')})`);
  const ramp = styled(element('i'), { background: `linear-gradient(to right, ${colours.join(', ')})` });
  const scale = element('p', { class: 'scale' }, show_number(-largest, 2), ramp, show_number(largest, 2));
  return element('div', {}, plot(canvas, description, across, up), scale);
}

/** Labels the first and the last of `count` rows. */
export function row_ticks(count: number): Tick[] {
  const inset = Math.max(0.5 / count, 0.03);
  const first: Tick = [1 - inset, '0'];
  return count === 1 ? [first] : [first, [inset, String(count - 1)]];
}
