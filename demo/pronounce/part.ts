import './style.css';

import * as torch from 'torchlet';

import model_source from '../../examples/pronounce/model.ts?raw';
import { find } from '../ui/elements.ts';
import { show_figures } from '../ui/figures.ts';
import { counted, show_count, show_time } from '../ui/format.ts';
import type { Part } from '../ui/part.ts';
import { Status } from '../ui/status.ts';
import { load_pronouncer, pronounce } from './pronounce.ts';
import pronounce_source from './pronounce.ts?raw';
import markup from './view.html?raw';
import { word_card } from './word_card.ts';

async function start(stage: HTMLElement): Promise<void> {
  const input = find<HTMLInputElement>(stage, 'input');
  const status = new Status(find(stage, '.status'));

  status.busy('Loading the model…');
  const model = await load_pronouncer();
  const parameters = model.parameters().reduce((sum, tensor) => sum + tensor.numel(), 0);
  find(stage, 'pre').textContent = model.toString();

  function update(): void {
    const started = performance.now();
    const words = pronounce(model, input.value);
    const milliseconds = performance.now() - started;

    if (words.length === 0) status.say('Type a word to see how it sounds.');
    else status.clear();
    find(stage, '.words').replaceChildren(...words.map(word_card));
    show_figures(find(stage, '.figures'), {
      [`for ${counted(words.length, 'word')}`]: words.length === 0 ? '–' : show_time(milliseconds),
      parameters: show_count(parameters),
      'WebAssembly build': `${torch.runtime().simd} SIMD`,
    });
  }

  // The first call also packs the weights, which is no part of a keystroke's time.
  pronounce(model, input.value);
  input.addEventListener('input', update);
  update();
}

export default {
  markup,
  sources: { 'examples/pronounce/model.ts': model_source, 'demo/pronounce/pronounce.ts': pronounce_source },
  start,
} satisfies Part;
