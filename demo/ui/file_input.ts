import { element } from './elements.ts';

/** Calls `take` with a file that is dropped on `zone`, or chosen after pressing `button`. */
export function accept_files(zone: HTMLElement, button: HTMLElement, take: (file: File) => void, accept = ''): void {
  const input = element('input', { type: 'file', hidden: '', accept });
  button.after(input);
  button.addEventListener('click', () => input.click());
  input.addEventListener('change', () => {
    if (input.files?.[0]) take(input.files[0]);
    input.value = ''; // The same file may be chosen again.
  });

  zone.addEventListener('dragover', (event) => {
    event.preventDefault();
    zone.toggleAttribute('data-dragging', true);
  });
  zone.addEventListener('dragleave', () => zone.removeAttribute('data-dragging'));
  zone.addEventListener('drop', (event) => {
    event.preventDefault();
    zone.removeAttribute('data-dragging');
    if (event.dataTransfer?.files[0]) take(event.dataTransfer.files[0]);
  });
}
