// Shows the part that the address names. A part's code is downloaded when it is first shown.
import '@fontsource-variable/bricolage-grotesque/opsz.css';
import '@fontsource-variable/jetbrains-mono/wght.css';

import { code_panel } from './ui/code_panel.ts';
import { element, find } from './ui/elements.ts';
import type { Part } from './ui/part.ts';
import { Status } from './ui/status.ts';
import { start_theme_switch } from './ui/theme_switch.ts';

const PARTS = new Map<string, () => Promise<{ default: Part }>>([
  ['#pronounce', () => import('./pronounce/part.ts')],
  ['#denoise', () => import('./denoise/part.ts')],
  ['#your-model', () => import('./your-model/part.ts')],
  ['#layers', () => import('./layers/part.ts')],
  ['#race', () => import('./race/part.ts')],
]);

const opened = new Map<string, { section: HTMLElement; part?: Part }>();

async function open_part(address: string): Promise<void> {
  const stage = element('div', { class: 'stage' });
  const section = element('section', { class: 'part', 'data-part': address.slice(1) }, stage);
  const status = new Status(stage.appendChild(element('div')));
  opened.set(address, { section });
  find(document, 'main').append(section);

  try {
    status.busy('Loading…');
    const { default: part } = await PARTS.get(address)!();
    opened.set(address, { section, part });
    stage.innerHTML = part.markup;
    section.append(code_panel(part.sources));
    await part.start(stage);
  } catch (error) {
    stage.replaceChildren(status.root);
    status.fail('This part could not start.', error);
  }
}

function show_current_part(): void {
  const current = PARTS.has(location.hash) ? location.hash : '#pronounce';
  if (!opened.has(current)) void open_part(current);

  for (const [address, { section, part }] of opened) {
    section.hidden = address !== current;
    if (section.hidden) part?.leave?.();
  }
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
    link.ariaCurrent = link.hash === current ? 'page' : null;
  }
}

// A file that is dropped beside its target must not replace the page.
for (const type of ['dragover', 'drop'] as const) {
  addEventListener(type, (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
}
start_theme_switch(find(document, '#theme'));
addEventListener('hashchange', show_current_part);
show_current_part();
