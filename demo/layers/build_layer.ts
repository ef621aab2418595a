// Builds a layer by its name, through its Options class.
import * as torch from 'torchlet';
import { nn } from 'torchlet';

import type { Entry } from './catalogue.ts';

export type Values = Record<string, unknown>;

/** Each field is a getter with no argument, and a setter with one. */
type Options = Record<string, (value?: unknown) => unknown>;

const classes = nn as unknown as Record<string, new (...args: unknown[]) => unknown>;

/** There is one device, and one type of weight. */
const NOT_OFFERED = ['constructor', 'device', 'dtype'];

function options_for({ name, required }: Entry): Options {
  return new classes[`${name}Options`](...Object.values(required)) as Options;
}

export function default_values(entry: Entry): Values {
  const options = options_for(entry);
  const fields = Object.getOwnPropertyNames(Object.getPrototypeOf(options));
  return Object.fromEntries(
    fields.filter((field) => !NOT_OFFERED.includes(field)).map((field) => [field, options[field]()]),
  );
}

export function build_layer(entry: Entry, changes: Values): nn.Module {
  const options = options_for(entry);
  for (const [field, value] of Object.entries(changes)) options[field](value);

  torch.manual_seed(1);
  return new classes[entry.name](options) as nn.Module;
}

/** What a user would write for the same layer. */
export function source_of({ name, required }: Entry, changes: Values): string {
  const literal = (value: unknown): string => (typeof value === 'string' ? `'${value}'` : JSON.stringify(value));
  const args = Object.keys(required).map((field) => literal(changes[field] ?? required[field]));
  const setters = Object.entries(changes)
    .filter(([field]) => !(field in required))
    .map(([field, value]) => `.${field}(${literal(value)})`);
  return `new nn.${name}(new nn.${name}Options(${args.join(', ')})${setters.join('')})`;
}
