// A control for each field of an Options class.
import { element } from '../ui/elements.ts';
import type { Values } from './build_layer.ts';
import { WORDS } from './catalogue.ts';

/** The layer runs on the page's own thread, so its sizes are kept small. */
const LARGEST = 512;

type Control = HTMLInputElement | HTMLSelectElement;

function control_for(name: string, value: unknown): Control {
  if (name in WORDS) return element('select', { name }, ...WORDS[name].map((word) => element('option', {}, word)));
  if (typeof value === 'boolean') return element('input', { name, type: 'checkbox', ...(value && { checked: '' }) });
  const text = String(value ?? '');
  return element('input', {
    name,
    type: 'number',
    step: 'any',
    value: text,
    placeholder: value === null ? 'None' : '',
  });
}

export const option_fields = (defaults: Values): HTMLElement[] =>
  Object.entries(defaults).map(([name, value]) => element('label', {}, name, control_for(name, value)));

function value_of(control: Control): unknown {
  if (control instanceof HTMLSelectElement) return control.value;
  if (control.type === 'checkbox') return control.checked;
  if (control.value === '' && control.placeholder === 'None' && !control.validity.badInput) return null;

  const is_valid = Math.abs(control.valueAsNumber) <= LARGEST;
  control.ariaInvalid = String(!is_valid);
  if (!is_valid) throw new Error(`On this page, ${control.name} must be a number from −${LARGEST} to ${LARGEST}.`);
  return control.valueAsNumber;
}

/** The values that differ from their defaults. */
export function read_changes(fields: HTMLElement, defaults: Values): Values {
  const values = [...fields.querySelectorAll<Control>('input, select')].map(
    (own) => [own.name, value_of(own)] as const,
  );
  // As text, so that a size of 3 equals its default of [3].
  return Object.fromEntries(values.filter(([name, value]) => String(value) !== String(defaults[name])));
}
