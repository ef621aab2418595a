// A searchable list of a file's tensors, and a close look at the chosen one.
import { printable } from '../../web/cli/report.ts';
import { element } from '../ui/elements.ts';
import { counted, show_count, show_number, show_shape } from '../ui/format.ts';
import { heat_map, row_ticks } from '../ui/heat_map.ts';
import { line_plot, round_ticks } from '../ui/plot.ts';
import { Status } from '../ui/status.ts';
import type { Summary } from './summarise.ts';
import type { Contents } from './worker.ts';

/** Rows are added this many at a time, so that a file of any length opens at once. */
const PAGE = 200;

function summary_view(name: string, { printed, not_finite, statistics, picture }: Summary): HTMLElement[] {
  const facts = Object.entries(statistics ?? {}).map(([label, value]) => `${label} ${show_number(value)}`);
  if (not_finite > 0) facts.push(`${show_count(not_finite)} NaN or infinite`);
  const view: HTMLElement[] = [element('h3', {}, name), element('p', { class: 'note' }, facts.join(' · '))];

  if (picture && picture.values.length > 1) {
    const [rows, columns] = picture.whole;
    view.push(
      rows === 1
        ? line_plot('The tensor’s values', [picture], [0, columns - 1])
        : heat_map('The tensor’s values', picture, round_ticks([0, columns]), row_ticks(rows)),
    );
  }
  return [...view, element('pre', { class: 'well', tabindex: 0 }, printed)];
}

export function tensor_browser(
  tensors: Contents['tensors'],
  examine: (index: number) => Promise<Summary>,
): HTMLElement {
  const names = tensors.map(({ name }) => printable(name) || '(unnamed)');
  const search = element('input', { type: 'search', placeholder: 'Filter by name', 'aria-label': 'Filter by name' });
  const list = element('div', { role: 'radiogroup', 'aria-label': 'Tensors' });
  const more = element('button', { type: 'button' }, 'Show more');
  const count = element('p', { class: 'note', role: 'status' });
  const detail = element('div', { class: 'stack tight tensor' });
  const status = new Status(element('div'));
  let matches: number[] = [];
  let chosen = 0;
  let latest = Promise.resolve();

  /** Waits its turn, and gives way to a later choice: a held arrow key must not queue up work. */
  function choose(index: number): void {
    chosen = index;
    detail.ariaBusy = 'true';
    latest = latest.then(async () => {
      if (chosen !== index) return;
      try {
        detail.replaceChildren(...summary_view(names[index], await examine(index)));
      } catch (error) {
        detail.replaceChildren(status.root);
        status.fail('This tensor could not be examined.', error);
      }
      detail.ariaBusy = String(chosen !== index);
    });
  }

  function row(index: number): HTMLElement {
    const { dtype, shape } = tensors[index];
    const input = element('input', { type: 'radio', name: 'tensor' });
    input.checked = index === chosen;
    input.addEventListener('change', () => choose(index));
    const cells = [element('span', {}, names[index]), element('small', {}, `${dtype} ${show_shape(shape)}`)];
    return element('label', {}, input, ...cells);
  }

  function add_page(): void {
    const shown = list.childElementCount;
    list.append(...matches.slice(shown, shown + PAGE).map(row));
    more.hidden = list.childElementCount === matches.length;
    count.textContent = `${show_count(list.childElementCount)} of ${counted(matches.length, 'tensor')}`;
  }

  function filter(): void {
    const wanted = search.value.toLowerCase();
    matches = [...names.keys()].filter((index) => names[index].toLowerCase().includes(wanted));
    list.replaceChildren();
    add_page();
  }

  search.addEventListener('input', filter);
  more.addEventListener('click', () => {
    const first_new = list.childElementCount;
    add_page();
    list.children[first_new].querySelector('input')!.focus();
  });
  filter();
  choose(0);

  const scroller = element('div', { class: 'tensor-list' }, list, more);
  return element(
    'div',
    { class: 'browser' },
    element('div', { class: 'stack tight' }, search, scroller, count),
    detail,
  );
}
