// Python's calling convention for the audio entry, whose functions are not in the op table.
import { _internal } from '../index.js';

const { class_of, is_plain_object } = _internal;

/** Any number of `Positional` in order, and then perhaps the rest by name. */
export type Arguments<Positional extends unknown[], Named> =
  | Positional
  | [...Positional, Named]
  | (Positional extends [...infer Fewer, unknown] ? Arguments<Fewer, Named> : never);

export type Kind = [description: string, accepts: (value: unknown) => boolean];

export const COUNT: Kind = ['a positive integer', (value) => Number.isSafeInteger(value) && (value as number) > 0];
export const NUMBER: Kind = ['a finite number', Number.isFinite];
export const POSITIVE: Kind = ['a positive number', (value) => Number.isFinite(value) && (value as number) > 0];
export const FUNCTION: Kind = ['a function', (value) => typeof value === 'function'];
export const DICT: Kind = ['a plain object', is_plain_object];
export const ANY: Kind = ['given', (value) => value !== undefined];
export const one_of = (...choices: unknown[]): Kind => [choices.join(' or '), (value) => choices.includes(value)];
export const BOOLEAN = one_of(true, false);

/** Each argument in order, with its default if it has one. One whose default is null also accepts null. */
export type Signature<Values> = { [Name in keyof Values]-?: [kind: Kind, fallback?: Values[Name]] };

/** Matches arguments given by position, or by name in a trailing object. */
export function read_arguments<Values>(owner: string, signature: Signature<Values>, args: unknown[]): Required<Values> {
  const parameters = Object.entries<[Kind, unknown?]>(signature);
  const names = Object.keys(signature);
  const refuse = (message: string): never => {
    throw new TypeError(`${owner}: ${message}`);
  };

  const has_named = is_plain_object(args.at(-1)) && (args.length < 2 || parameters[args.length - 1]?.[1][0] !== DICT);
  const positional = has_named ? args.slice(0, -1) : args;
  const named = (has_named ? args.at(-1) : {}) as Record<string, unknown>;
  if (positional.length > names.length) refuse(`takes at most ${names.length} arguments, got ${positional.length}`);
  for (const name of Object.keys(named)) {
    if (!names.includes(name)) refuse(`unknown argument '${name}'; the arguments are ${names.join(', ')}`);
    if (positional[names.indexOf(name)] !== undefined) refuse(`argument '${name}' was given twice`);
  }

  const values = parameters.map(([name, [[description, accepts], fallback]], at) => {
    const value = [positional[at], named[name], fallback].find((given) => given !== undefined);
    if (accepts(value) || (value === null && fallback === null)) return [name, value];
    const shown = Object(value) === value ? class_of(value) : String(value);
    return refuse(`argument '${name}' must be ${description}, got ${shown}`);
  });
  return Object.fromEntries(values) as Required<Values>;
}

/** Some of what `read_arguments` gave, to pass on by name. */
export const pick = <Values>(values: object, signature: Signature<Values>): Values =>
  Object.fromEntries(Object.entries(values).filter(([name]) => name in signature)) as Values;
