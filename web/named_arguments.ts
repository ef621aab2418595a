// Python's calling convention, for the functions that are written in TypeScript. C++ matches the others' arguments.
import { is_plain_object, shown } from './values.js';

/** What an argument may be. */
export type Kind = [description: string, accepts: (value: unknown) => boolean];

export const one_of = (...choices: unknown[]): Kind => [
  choices.length > 2 ? `one of ${choices.map(shown).join(', ')}` : choices.map(shown).join(' or '),
  (value) => choices.includes(value),
];
export const ANY: Kind = ['given', (value) => value !== undefined];
export const BOOLEAN: Kind = ['a boolean', (value) => typeof value === 'boolean'];
export const DICT: Kind = ['a plain object', is_plain_object];
export const FUNCTION: Kind = ['a function', (value) => typeof value === 'function'];

/** Each argument in order, with its default if it has one. One whose default is null also accepts null. */
export type Signature<Values> = { [Name in keyof Values]-?: [kind: Kind, fallback?: Values[Name] | null] };

export function check_argument(owner: string, name: string, [description, accepts]: Kind, value: unknown): void {
  if (!accepts(value)) throw new TypeError(`${owner}: argument '${name}' must be ${description}, got ${shown(value)}`);
}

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
  if (positional.slice(names.length).some((value) => value !== undefined)) {
    refuse(`too many arguments; they are ${names.join(', ')}`);
  }
  for (const [name, value] of Object.entries(named)) {
    if (value === undefined) continue;
    if (!names.includes(name)) refuse(`unknown argument '${name}'; the arguments are ${names.join(', ')}`);
    if (positional[names.indexOf(name)] !== undefined) refuse(`argument '${name}' was given twice`);
  }

  const values = parameters.map(([name, [kind, fallback]], at) => {
    const value = [positional[at], named[name], fallback].find((given) => given !== undefined);
    if (value !== null || fallback !== null) check_argument(owner, name, kind, value);
    return [name, value];
  });
  return Object.fromEntries(values) as Required<Values>;
}

/** `read_arguments`, for those that can be given only by name. */
export function read_options<Values>(
  owner: string,
  signature: Signature<Values>,
  options: unknown = {},
): Required<Values> {
  check_argument(owner, 'options', DICT, options);
  return read_arguments(owner, signature, [options]);
}
