// Lets a layer's options be functions and the user's own modules, which C++ knows only as modules.
import { gelu, relu } from './generated/functional.js';
import { Module } from './module.js';
import { is_module, sync } from './slots.js';
import { is_plain_object } from './values.js';

/** The class holds the function, since `clone` refuses a field that does. `repr` leaves out a child of this name. */
function module_around(callable: (input: unknown) => unknown): Module {
  class Callable extends Module {
    override forward(input: unknown): unknown {
      return callable(input);
    }
  }
  return new (Object.defineProperty(Callable, 'name', { value: '<function>' }))();
}

export function as_option(value: unknown): unknown {
  if (value === relu) return 'relu';
  if (value === gelu) return 'gelu';
  if (typeof value === 'function') return module_around(value as (input: unknown) => unknown);
  return is_module(value) ? sync(value) : value;
}

/** A constructor's arguments, by position and by name. Only layers with an `activation` take functions. */
export function as_options({ fields }: { fields: string[] }, args: unknown[]): unknown[] {
  const convert = (value: unknown, field: string | undefined): unknown =>
    field === 'activation' || is_module(value) ? as_option(value) : value;
  return args.map((value, position) =>
    is_plain_object(value)
      ? Object.fromEntries(Object.entries(value).map(([field, item]) => [field, convert(item, field)]))
      : convert(value, fields[position]),
  );
}
