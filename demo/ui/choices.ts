import { element } from './elements.ts';

let groups = 0;

/** Fills `group` with radio buttons, by their labels, and chooses the first. Arrow keys move between them. */
export function offer_choices<Value>(
  group: HTMLElement,
  choices: [label: string, value: Value][],
  choose: (value: Value) => void,
): void {
  const name = `choices-${(groups += 1)}`;
  const labels = choices.map(([label, value], at) => {
    const input = element('input', { type: 'radio', name });
    input.checked = at === 0;
    input.addEventListener('change', () => choose(value));
    return element('label', {}, input, label);
  });
  group.role = 'radiogroup';
  group.classList.add('choices');
  group.replaceChildren(...labels);
  choose(choices[0][1]);
}
