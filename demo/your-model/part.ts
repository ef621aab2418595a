import './style.css';

import sample_checkpoint from '../../examples/pronounce/pronounce.pt?url';
import measure_source from '../../web/cli/measure.ts?raw';
import { printable } from '../../web/cli/report.ts';
import { download } from '../ui/download.ts';
import { element, find } from '../ui/elements.ts';
import { show_figures } from '../ui/figures.ts';
import { accept_files } from '../ui/file_input.ts';
import { counted, show_bytes, show_count, show_time } from '../ui/format.ts';
import type { Part } from '../ui/part.ts';
import { Status } from '../ui/status.ts';
import { WorkerCalls } from '../ui/worker_calls.ts';
import { program_view } from './program_view.ts';
import sample_program from './sample.pt2?url';
import summarise_source from './summarise.ts?raw';
import { tensor_browser } from './tensor_browser.ts';
import markup from './view.html?raw';
import type { Contents, Functions } from './worker.ts';
import worker_source from './worker.ts?raw';

function contents_view(contents: Contents, calls: WorkerCalls<Functions>): HTMLElement[] {
  const { tensors, elements, description, milliseconds } = contents;
  const browser = tensors.length > 0 ? [tensor_browser(tensors, (index) => calls.call('examine', index))] : [];
  if (description) {
    const program = program_view(description, (sizes) => calls.call('run', description, sizes));
    const summary = element('summary', {}, `Browse its ${counted(tensors.length, 'tensor')}`);
    return [program, ...browser.map((own) => element('details', {}, summary, own))];
  }

  const figures = element('dl', { class: 'figures' });
  show_figures(figures, {
    'to load': show_time(milliseconds),
    tensors: show_count(tensors.length),
    values: show_count(elements),
  });
  return [figures, ...browser];
}

function start(stage: HTMLElement): void {
  const status = new Status(find(stage, '.status'));
  const contents = find(stage, '.contents');
  let current: WorkerCalls<Functions> | undefined;

  async function open(name: string, read: () => Blob | Promise<Blob>): Promise<void> {
    // A worker for each file: ending it frees the last file's memory, and stops whatever that was doing.
    current?.worker.terminate();
    const calls = (current = new WorkerCalls(new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' })));
    const heading = find(stage, '.file-name');
    heading.replaceChildren(printable(name));
    contents.replaceChildren();
    status.busy('Reading the file…');

    try {
      const file = await read();
      const opened = await calls.call('open', file);
      heading.append(element('small', {}, ` ${show_bytes(file.size)}`));
      contents.replaceChildren(...contents_view(opened, calls));
      if (opened.description || opened.tensors.length > 0) status.clear();
      else status.say('The file loaded, but there are no tensors in it.');
    } catch (error) {
      if (current === calls) status.fail('This file could not be opened.', error);
    }
  }

  function offer_sample(button: string, name: string, url: string): void {
    find(stage, button).addEventListener('click', () => open(name, async () => new Blob([await download(url)])));
  }

  accept_files(stage, find(stage, '.choose'), (file) => open(file.name, () => file));
  offer_sample('.sample-checkpoint', 'pronounce.pt', sample_checkpoint);
  offer_sample('.sample-program', 'sample.pt2', sample_program);
}

export default {
  markup,
  sources: {
    'demo/your-model/worker.ts': worker_source,
    'demo/your-model/summarise.ts': summarise_source,
    'web/cli/measure.ts': measure_source,
  },
  start,
} satisfies Part;
