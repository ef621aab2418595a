// What the audio entry's arguments may be. The main entry checks them, so that this one bundles no second copy.
import { _internal } from '../index.js';
import type { Kind, Signature } from '../named_arguments.js';

export type { Signature };
/** @internal */
export const { ANY, BOOLEAN, DICT, FUNCTION, one_of, read_arguments, read_options } = _internal;

/** Any number of `Positional` in order, and then perhaps the rest by name. */
export type Arguments<Positional extends unknown[], Named> =
  | Positional
  | [...Positional, Named]
  | (Positional extends [...infer Fewer, unknown] ? Arguments<Fewer, Named> : never);

export const COUNT: Kind = ['a positive integer', (value) => Number.isSafeInteger(value) && (value as number) > 0];
export const NUMBER: Kind = ['a finite number', Number.isFinite];
export const POSITIVE: Kind = ['a positive number', (value) => Number.isFinite(value) && (value as number) > 0];

/** Some of what `read_arguments` gave, to pass on by name. */
export const pick = <Values>(values: object, signature: Signature<Values>): Values =>
  Object.fromEntries(Object.entries(values).filter(([name]) => name in signature)) as Values;
