import { element } from './elements.ts';

/** Fills a `<dl>` with large figures by their captions. What follows a figure's first space is its unit. */
export function show_figures(list: HTMLElement, figures: Record<string, string>): void {
  const items = Object.entries(figures).map(([caption, figure]) => {
    const [number, ...unit] = figure.split(' ');
    const value = element('dd', {}, number, element('small', {}, ` ${unit.join(' ')}`));
    return element('div', {}, element('dt', {}, caption), value);
  });
  list.replaceChildren(...items);
}
