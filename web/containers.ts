import { is_intercepted, run_built_in, run_scoped } from './forward.js';
import * as host from './generated/host.js';
import { add_item, check_index, Dictionary, type Entries, ITEM_KIND, items_of } from './items.js';
import { construct_around, Module, name_built_in } from './module.js';
import { SlotKind, STATE } from './module_state.js';
import { children_of, mirror, sync, sync_fields } from './slots.js';
import type { Tensor } from './tensor.js';

/** The modules in order, with any that a field has added or replaced. */
function items_in(sequence: Module): Module[] {
  sync_fields(sequence);
  return children_of(sequence);
}

/** For a lookup, which must not take longer in a long list. Only a subclass is expected to have fields. */
const known_items_in = (sequence: Module): Module[] =>
  sequence[STATE].is_users ? items_in(sequence) : children_of(sequence);

function append_to(container: Module, module: unknown): void {
  let position = children_of(container).length;
  while (container[STATE].slots.has(String(position))) position += 1;
  add_item(container, String(position), SlotKind.module, module);
}

/** Runs a change that names the items by position again, which a subclass's fields could not follow. */
function renumber<Result>(sequence: Module, change: () => Result): Result {
  for (const { kind, field } of sync(sequence)[STATE].slots.values()) {
    if (kind === SlotKind.module && field !== null) {
      throw new Error(`${host._name(sequence)}: cannot renumber the modules, since the field '${field}' holds one`);
    }
  }
  const result = change();
  mirror(sequence);
  return result;
}

/** Modules in order, named by position unless given names. */
export abstract class ModuleSequence<Item extends Module> extends Module implements Iterable<Item> {
  /** How many modules it holds. */
  get length(): number {
    return known_items_in(this).length;
  }

  /** The module at `index`, which counts from the end if negative. */
  at<Found extends Item = Item>(index: number): Found {
    const items = known_items_in(this);
    return items[check_index(this, index, items.length)] as Found;
  }

  /** Replaces the module at `index`: Python's `sequence[index] = module`. */
  set(index: number, module: Item): this {
    sync_fields(this);
    const names = [...this[STATE].slots].filter(([, slot]) => slot.kind === SlotKind.module && slot.value);
    add_item(this, names[check_index(this, index, names.length)]![0], SlotKind.module, module);
    return this;
  }

  /** Puts a module before position `index`. */
  insert(index: number, module: Item): this {
    renumber(this, () => {
      host.insert(this, index, module);
    });
    return this;
  }

  /** Removes the module at position `key` and returns it. The rest are then named by position. */
  pop(key: number): Item {
    return renumber(this, () => host.pop(this, key) as Item);
  }

  /** Adds a module at the end. */
  append(module: Item): this {
    append_to(this, module);
    return this;
  }

  /** Adds several modules at the end. */
  extend(modules: Iterable<Item>): this {
    for (const module of items_of(this, modules, 'modules')) append_to(this, module);
    return this;
  }

  /** The modules, in order. */
  [Symbol.iterator](): Iterator<Item> {
    return (items_in(this) as Item[]).values();
  }
}

/** Holds modules for a `forward` of your own to run. */
export class ModuleList<Item extends Module = Module> extends ModuleSequence<Item> {
  constructor(modules: Iterable<Item> | null = null) {
    construct_around(host._create_module('ModuleList'));
    super();
    for (const module of items_of(this, modules, 'modules')) append_to(this, module);
  }
}

type Pair = readonly [name: string, module: Module];

const is_pair = (item: unknown): item is Pair => Array.isArray(item) && typeof item[0] === 'string';

/** What a user's module returns may be anything, so it is passed on in JavaScript. */
const needs_javascript = (module: Module): boolean =>
  is_intercepted(module) || (module instanceof Sequential && items_in(module).some(needs_javascript));

function run_in_turn(this: Module, ...args: unknown[]): unknown {
  if (args.length !== 1) throw new TypeError(`${host._name(this)}: forward takes one input, got ${args.length}`);
  return children_of(this).reduce((value, child) => child.forward(value), args[0]);
}

/** Runs its modules in turn, each on the result of the one before. */
export class Sequential<Output = Tensor> extends ModuleSequence<Module> {
  constructor(...modules: (Module | Pair)[]);
  constructor(modules: readonly (Module | Pair)[]);
  constructor(...items: unknown[]) {
    construct_around(host._create_module('Sequential'));
    super();
    const [first] = items;
    for (const item of items.length === 1 && Array.isArray(first) && !is_pair(first) ? (first as unknown[]) : items) {
      if (is_pair(item) && this[STATE].slots.has(item[0]))
        throw new Error(`Sequential: the name '${item[0]}' is given twice`);
      if (is_pair(item)) add_item(this, item[0], SlotKind.module, item[1]);
      else append_to(this, item);
    }
  }

  override forward(input: unknown): Output;
  override forward(...args: unknown[]): unknown {
    if (!items_in(this).some(needs_javascript)) return run_built_in(this, args);
    return this[STATE].is_users ? run_in_turn.apply(this, args) : run_scoped(this, run_in_turn, args);
  }
}

/** Holds modules by name, in the order they were added. */
export class ModuleDict<Item extends Module = Module> extends Dictionary<Item> {
  constructor(modules: Entries<Item> | null = null) {
    super('ModuleDict', modules);
  }
}

Object.defineProperty(ModuleDict.prototype, ITEM_KIND, { value: SlotKind.module });
name_built_in('ModuleDict', ModuleDict);
name_built_in('ModuleList', ModuleList);
name_built_in('Sequential', Sequential);
