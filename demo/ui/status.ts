import { element } from './elements.ts';
import { message_of } from './format.ts';

/** A line that says what a part is waiting for, or what went wrong. Screen readers announce it. */
export class Status {
  #text = element('span');
  #progress = element('progress', { 'aria-label': 'Progress' });

  constructor(readonly root: HTMLElement) {
    root.classList.add('status');
    root.role = 'status';
  }

  /** `share` is how much is done, from 0 to 1, if that is known. */
  busy(text: string, share?: number): void {
    if (this.root.dataset.kind !== 'busy') this.#show('busy', this.#text, this.#progress);
    this.#text.textContent = text;
    if (share === undefined) this.#progress.removeAttribute('value');
    else this.#progress.value = share;
  }

  say(text: string): void {
    this.#show('note', element('span', {}, text));
  }

  fail(text: string, error: unknown): void {
    this.#show('error', element('strong', {}, text), element('span', {}, message_of(error)));
  }

  clear(): void {
    this.#show('');
  }

  #show(kind: string, ...children: Node[]): void {
    this.root.dataset.kind = kind;
    this.root.replaceChildren(...children);
  }
}
