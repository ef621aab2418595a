import * as host from './generated/host.js';
import { add_item, check_index, Dictionary, type Entries, ITEM_KIND, items_of } from './items.js';
import { construct_around, Module, name_built_in } from './module.js';
import { SlotKind, STATE } from './module_state.js';
import type { Parameter } from './parameter.js';
import { read_slot } from './slots.js';
import type { Tensor } from './tensor.js';

/** The items are named by position; a subclass may have a few other slots. */
function length_of(list: Module): number {
  const { slots } = list[STATE];
  let length = slots.size;
  while (length > 0 && !slots.has(String(length - 1))) length -= 1;
  return length;
}

function append_all(list: Module, values: unknown): void {
  for (const value of items_of(list, values, 'values'))
    add_item(list, String(length_of(list)), SlotKind.parameter, value);
}

/** Holds parameters, named by position. A plain tensor becomes a parameter that shares its storage. */
export class ParameterList extends Module implements Iterable<Parameter> {
  constructor(values: Iterable<Tensor> | null = null) {
    construct_around(host._create_module('ParameterList'));
    super();
    append_all(this, values);
  }

  /** How many parameters it holds. */
  get length(): number {
    return length_of(this);
  }

  /** The parameter at `index`, which counts from the end if negative. */
  at(index: number): Parameter {
    return read_slot(this, String(check_index(this, index, length_of(this)))) as Parameter;
  }

  /** Replaces the parameter at `index`: Python's `list[index] = value`. */
  set(index: number, value: Tensor): this {
    add_item(this, String(check_index(this, index, length_of(this))), SlotKind.parameter, value);
    return this;
  }

  /** Adds a parameter at the end. */
  append(value: Tensor): this {
    append_all(this, [value]);
    return this;
  }

  /** Adds several parameters at the end. */
  extend(values: Iterable<Tensor>): this {
    append_all(this, values);
    return this;
  }

  /** The parameters, in order. */
  [Symbol.iterator](): Iterator<Parameter> {
    return Array.from({ length: length_of(this) }, (_, index) => read_slot(this, String(index)) as Parameter).values();
  }
}

/** Holds parameters by name. A plain tensor becomes a parameter that shares its storage. */
export class ParameterDict extends Dictionary<Parameter> {
  constructor(parameters: Entries<Tensor> | null = null) {
    super('ParameterDict', parameters);
  }
}

Object.defineProperty(ParameterDict.prototype, ITEM_KIND, { value: SlotKind.parameter });
name_built_in('ParameterDict', ParameterDict);
name_built_in('ParameterList', ParameterList);
