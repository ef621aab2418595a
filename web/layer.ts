// The classes of the built-in layers, whose behaviour is all in C++.
import { call_method } from './call.js';
import { as_option, as_options } from './callable.js';
import { run_built_in } from './forward.js';
import * as host from './generated/host.js';
import { define_method } from './members.js';
import { construct_around, Module, name_built_in } from './module.js';
import { handle_of, SETTINGS, SlotKind } from './module_state.js';
import { Options, type OptionsClass, options_from } from './options.js';
import { Parameter } from './parameter.js';
import { children_of, is_module, mirror, register, sync } from './slots.js';
import { fetch_as } from './tensor.js';

type LayerClass = abstract new () => Layer;

function mirror_tree(module: Module): void {
  mirror(module);
  for (const child of children_of(module)) mirror_tree(child);
}

/** A built-in layer. Its constructor's arguments are properties too. */
export abstract class Layer extends Module {
  /** Rebuilds the parameters from the options, and initialises them. */
  reset(): void {
    host.reset(sync(this));
    mirror_tree(this);
  }

  /** Initialises the parameters again, in place. */
  reset_parameters(): void {
    host.reset_parameters(this);
  }
}

function values_of(options: unknown, expected: OptionsClass, owner: string): Record<string, unknown> {
  if (options instanceof expected) return options._read();
  const given = options instanceof Options ? options.constructor.name : typeof options;
  throw new TypeError(`${owner}: the options must be ${expected.name}, got ${given}`);
}

/** Defines `accessor()` and `accessor(options)`, and a property for each field. */
function define_option_set(layer_class: LayerClass, accessor: string, options_class: OptionsClass): void {
  const prototype = layer_class.prototype as Layer;
  prototype[SETTINGS] = [...prototype[SETTINGS], ...options_class.fields];
  define_method(prototype, accessor, function (this: Layer, ...replacement: unknown[]): Options | undefined {
    if (replacement.length === 0) return options_from(options_class, { module: this, accessor });
    host._set_options(this, accessor, values_of(replacement[0], options_class, host._name(this)));
    return undefined;
  });

  for (const field of options_class.fields) {
    Object.defineProperty(prototype, field, {
      configurable: true,
      get(this: Layer): unknown {
        return host._get_options(this, accessor)[field];
      },
      set(this: Layer, given: unknown) {
        // As in Python, a module that is assigned becomes a child.
        const value = field === 'activation' ? as_option(given) : given;
        if (is_module(value)) register(this, field, SlotKind.module, value);
        else host._set_options(this, accessor, { [field]: value });
      },
    });
  }
}

/** A class that several layers derive from, with any Options that they share by accessor. */
export function define_base(name: string, base: LayerClass, option_sets: Record<string, unknown>): unknown {
  abstract class Base extends base {}
  name_built_in(name, Base);
  for (const [accessor, set] of Object.entries(option_sets)) define_option_set(Base, accessor, set as OptionsClass);
  return Base;
}

/** @param method_list The names in the C++ table's order, with `forward` first. */
export function define_layer(
  kind: number,
  name: string,
  base: LayerClass,
  options: unknown,
  method_list: string,
): unknown {
  const options_class = options as OptionsClass;
  class BuiltIn extends base {
    constructor(...args: unknown[]) {
      const is_options = args.length === 1 && args[0] instanceof Options;
      const given = is_options ? [values_of(args[0], options_class, name)] : args;
      construct_around(host._create_layer(kind, as_options(options_class, given)));
      super();
      mirror(this);
    }

    override forward(...args: unknown[]): unknown {
      return run_built_in(this, args);
    }
  }

  name_built_in(name, BuiltIn);
  define_option_set(BuiltIn, 'options', options_class);
  for (const [index, method] of [...method_list.split(' ').entries()].slice(1)) {
    define_method(BuiltIn.prototype, method, function (this: Layer, ...args: unknown[]): unknown {
      const call = (): unknown => call_method(handle_of(this), index, args);
      return method.endsWith('weights') ? fetch_as(Parameter, call) : call();
    });
  }
  return BuiltIn;
}
