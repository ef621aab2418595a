import * as torch from 'torchlet';

import { Pronouncer } from '../examples/pronounce/model.ts';

const find = <Found extends HTMLElement>(id: string): Found => document.getElementById(id) as Found;
const input = find<HTMLInputElement>('text');
const status = find('status');

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function word_card(word: string, phonemes: string[]): HTMLElement {
  const sounds = phonemes.flatMap((sound) => [sound.endsWith('1') ? element('strong', sound) : sound, ' ']);
  return element('div', element('dt', word), element('dd', ...sounds));
}

function show_pronunciation(model: Pronouncer): void {
  const start = performance.now();
  const words = model.pronounce(input.value);
  const milliseconds = performance.now() - start;

  find('words').replaceChildren(...words.map(({ word, phonemes }) => word_card(word, phonemes)));
  const count = words.length === 1 ? '1 word' : `${words.length} words`;
  status.textContent = `${count} in ${milliseconds.toFixed(1)} ms, on ${torch.runtime().simd} SIMD`;
}

try {
  await torch.init();
  const model = await Pronouncer.from_checkpoint(new URL('../examples/pronounce/pronounce.pt', import.meta.url));
  find('model').textContent = model.toString();
  input.addEventListener('input', () => show_pronunciation(model));
  show_pronunciation(model);
} catch (error) {
  status.textContent = `The model could not be loaded: ${String(error)}`;
}
