import { is_intercepted, run_built_in, run_scoped } from './forward.js';
import * as host from './generated/host.js';
import { construct_around, Module, name_built_in } from './module.js';
import { SlotKind, STATE } from './module_state.js';
import { children_of, is_module, register } from './slots.js';
import type { Tensor } from './tensor.js';

function add(container: Module, name: string, module: unknown): void {
  if (!is_module(module))
    throw new TypeError(`${host._name(container)}: item '${name}' must be a module, got ${typeof module}`);
  register(container, name, SlotKind.module, module);
}

function append_to(container: Module, module: unknown): void {
  let position = children_of(container).length;
  while (container[STATE].slots.has(String(position))) position += 1;
  add(container, String(position), module);
}

/** Modules in order, named by position unless given names. */
export abstract class ModuleSequence<Item extends Module> extends Module implements Iterable<Item> {
  get length(): number {
    return children_of(this).length;
  }

  /** The module at `index`, which counts from the end if negative. */
  at<Found extends Item = Item>(index: number): Found {
    const found = Number.isInteger(index) ? children_of(this).at(index) : undefined;
    if (found) return found as Found;
    throw new RangeError(
      `${host._name(this)}: index ${String(index)} is out of range for ${children_of(this).length} modules`,
    );
  }

  append(module: Item): this {
    append_to(this, module);
    return this;
  }

  extend(modules: Iterable<Item>): this {
    for (const module of [...modules]) append_to(this, module);
    return this;
  }

  [Symbol.iterator](): Iterator<Item> {
    return (children_of(this) as Item[]).values();
  }
}

/** Holds modules for a `forward` of your own to run. */
export class ModuleList<Item extends Module = Module> extends ModuleSequence<Item> {
  constructor(modules: Iterable<Item> | null = null) {
    if (modules !== null && !(Symbol.iterator in Object(modules))) {
      throw new TypeError("ModuleList: argument 'modules' must be an array of modules");
    }
    construct_around(host._create_module('ModuleList'));
    super();
    for (const module of modules ?? []) append_to(this, module);
  }
}

type Pair = readonly [name: string, module: Module];

const is_pair = (item: unknown): item is Pair => Array.isArray(item) && typeof item[0] === 'string';

/** What a user's module returns may be anything, so it is passed on in JavaScript. */
const needs_javascript = (module: Module): boolean =>
  is_intercepted(module) || (module instanceof Sequential && children_of(module).some(needs_javascript));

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
      if (is_pair(item)) add(this, item[0], item[1]);
      else append_to(this, item);
    }
  }

  override forward(input: unknown): Output;
  override forward(...args: unknown[]): unknown {
    if (!children_of(this).some(needs_javascript)) return run_built_in(this, args);
    return this[STATE].is_users ? run_in_turn.apply(this, args) : run_scoped(this, run_in_turn, args);
  }
}

name_built_in('ModuleList', ModuleList);
name_built_in('Sequential', Sequential);
