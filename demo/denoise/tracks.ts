// The spectrograms and the speech track, which scroll as frames arrive.
import { FRAME, HOP, SAMPLE_RATE } from '../../examples/gtcrn/denoise.ts';
import { element } from '../ui/elements.ts';
import { EMBER, paint } from '../ui/heat_map.ts';
import { draw_lines, plot, type Tick } from '../ui/plot.ts';
import type { Frame } from './messages.ts';

const SECONDS = 6;
const COLUMNS = (SECONDS * SAMPLE_RATE) / HOP;
const BINS = FRAME / 2;
const QUIETEST_DECIBELS = -32;
const LOUDEST_DECIBELS = 28;

const FREQUENCIES: Tick[] = [
  [0, '0'],
  [0.5, '4 kHz'],
  [1, '8 kHz'],
];
const CHANCES: Tick[] = [
  [0, '0'],
  [1, '1'],
];
const TIMES = [6, 4, 2, 0].map((ago): Tick => [1 - ago / SECONDS, ago === 0 ? 'now' : `−${ago} s`]);

class Spectrogram {
  canvas = element('canvas', { width: COLUMNS, height: BINS });
  #image = new ImageData(COLUMNS, BINS);

  add(magnitudes: Float32Array): void {
    // Every pixel moves one to the left. Those that wrap round land in the new column.
    this.#image.data.copyWithin(0, 4);
    for (let bin = 0; bin < BINS; bin += 1) {
      const share = (20 * Math.log10(magnitudes[bin]) - QUIETEST_DECIBELS) / (LOUDEST_DECIBELS - QUIETEST_DECIBELS);
      paint(this.#image, COLUMNS - 1, BINS - 1 - bin, EMBER, share);
    }
  }

  draw(): void {
    this.canvas.getContext('2d')!.putImageData(this.#image, 0, 0);
  }
}

export class Tracks {
  #before = new Spectrogram();
  #after = new Spectrogram();
  #chances = new Float32Array(COLUMNS);
  #speech = plot(this.#draw_speech(), 'The chance of speech over time', TIMES, CHANCES);
  #hint = element('p');
  #is_stale = false;

  /** Replaces what is in `root` with empty tracks, which show `hint` until a frame comes. */
  constructor(root: HTMLElement, has_speech: boolean, hint = '') {
    const track = (name: string, title: string, ...children: HTMLElement[]): HTMLElement =>
      element('div', { class: `track ${name}` }, element('h3', {}, title), ...children);
    const spectrogram = (name: string, { canvas }: Spectrogram): HTMLElement =>
      plot(canvas, `The spectrogram ${name} denoising`, [], FREQUENCIES);
    const absence = element('p', {}, has_speech ? '' : 'This needs Silero VAD’s weights.');
    this.#hint.textContent = hint;

    root.replaceChildren(
      track('before', 'Before', spectrogram('before', this.#before), this.#hint),
      track('after', 'After', spectrogram('after', this.#after)),
      track('speech', 'Speech', this.#speech, absence),
    );
  }

  /** No frames are coming. Those that came stay on show. */
  rest(): void {
    this.#hint.textContent = 'Choose a source, or drop an audio file.';
  }

  add({ before, after, speech = 0 }: Frame): void {
    this.#hint.remove();
    this.#before.add(before);
    this.#after.add(after);
    this.#chances.copyWithin(0, 1)[COLUMNS - 1] = speech;
    if (!this.#is_stale) requestAnimationFrame(() => this.#draw());
    this.#is_stale = true;
  }

  #draw_speech(): SVGElement {
    return draw_lines([{ values: this.#chances, look: 'area' }], [0, 1]);
  }

  #draw(): void {
    this.#is_stale = false;
    this.#before.draw();
    this.#after.draw();
    this.#speech.querySelector('svg')!.replaceWith(this.#draw_speech());
  }
}
