import './bars.css';

import { element, styled } from './elements.ts';

/** A horizontal bar, `share` of the longest possible, with its value at its end. */
export const bar = (share: number, value: string, look: 'ours' | 'peer' = 'ours'): HTMLElement =>
  styled(element('div', { class: `bar ${look}` }, element('i'), value), { '--share': String(share) });
