import './code_panel.css';

import { highlight } from 'sugar-high';

import { offer_choices } from './choices.ts';
import { element } from './elements.ts';

/** Colours TypeScript. The highlighter escapes the text. */
export function show_code(target: HTMLElement, code: string): void {
  target.innerHTML = highlight(code.trimEnd(), { lang: 'typescript' });
  // A line that wraps carries on under its own indentation.
  for (const line of target.querySelectorAll<HTMLElement>('.sh__line')) {
    line.style.setProperty('--indent', `${line.textContent.search(/\S|$/)}ch`);
  }
  // Nested calls may break after a bracket, and chained ones before a dot.
  for (const sign of target.querySelectorAll('.sh__token--sign')) {
    const pair = sign.textContent + (sign.nextSibling?.textContent ?? '');
    if (/^(\(\w|\)\.)/.test(pair)) sign.after(element('wbr'));
  }
}

function scroll_past_imports(code: HTMLElement): void {
  const lines = [...code.querySelectorAll<HTMLElement>('.sh__line')];
  const blank_line = lines[lines.findLastIndex((line) => /^(import|}).* from '/.test(line.textContent)) + 1];
  code.scrollTop = blank_line === lines[0] ? 0 : blank_line.offsetTop - code.offsetTop;
}

/** A panel that shows one of `sources` at a time. */
export function code_panel(sources: Record<string, string>): HTMLElement {
  const files = element('div', { 'aria-label': 'File' });
  const path = element('p');
  const code = element('pre', { class: 'code', tabindex: 0 });
  const choices = Object.keys(sources).map((own): [string, string] => [own.split('/').at(-1)!, own]);

  offer_choices(files, choices, (chosen) => {
    path.textContent = chosen;
    show_code(code, sources[chosen]);
    requestAnimationFrame(() => scroll_past_imports(code)); // The first time, it is not yet in the page.
  });
  const heading = element('header', {}, element('h3', {}, 'The code that runs it'), files);
  return element('aside', { class: 'code-panel always-dark', 'aria-label': 'Source code' }, heading, code, path);
}
