// A word's letters above its sounds, joined by threads as thick as the attention between them.
import { element, svg_element } from '../ui/elements.ts';
import type { Word } from './pronounce.ts';

const LETTER_WIDTH = 22;
const SOUND_WIDTH = 29;
const THREAD_TOP = 40;
const THREAD_BOTTOM = 100;
const HEIGHT = 122;
const THICKEST = 4.5;
/** Weights below this are not drawn. */
const FAINTEST = 0.04;

export function word_card({ word, phonemes, attention }: Word): HTMLElement {
  const width = Math.max(word.length * LETTER_WIDTH, phonemes.length * SOUND_WIDTH);
  const letter_x = (at: number): number => width / 2 + (at - (word.length - 1) / 2) * LETTER_WIDTH;
  const sound_x = (at: number): number => width / 2 + (at - (phonemes.length - 1) / 2) * SOUND_WIDTH;
  const stress_of = (at: number): string => (phonemes[at].endsWith('1') ? 'stressed' : '');

  const middle = (THREAD_TOP + THREAD_BOTTOM) / 2;
  const threads = attention.flatMap((weights, sound) =>
    weights.flatMap((weight, letter) => {
      if (weight < FAINTEST) return [];
      const [from, to] = [letter_x(letter), sound_x(sound)];
      return svg_element('path', {
        class: stress_of(sound),
        d: `M${from} ${THREAD_TOP}C${from} ${middle} ${to} ${middle} ${to} ${THREAD_BOTTOM}`,
        'stroke-width': 0.5 + THICKEST * weight,
        opacity: 0.25 + 0.65 * weight,
      });
    }),
  );
  const letters = [...word].map((letter, at) =>
    svg_element('text', { class: 'letter', x: letter_x(at), y: THREAD_TOP - 14 }, letter),
  );
  const sounds = phonemes.map((sound, at) =>
    svg_element('text', { class: `sound ${stress_of(at)}`, x: sound_x(at), y: HEIGHT - 2 }, sound.replace(/\d/, '')),
  );

  const attributes = { viewBox: `0 0 ${width} ${HEIGHT}`, width, role: 'img' };
  const label = { 'aria-label': `${word}: ${phonemes.join(' ')}` };
  return element('li', {}, svg_element('svg', { ...attributes, ...label }, ...threads, ...letters, ...sounds));
}
