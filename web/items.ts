// What the containers of modules and of parameters share.
import * as host from './generated/host.js';
import { construct_around, Module } from './module.js';
import { type Slot, SlotKind, STATE } from './module_state.js';
import { Parameter } from './parameter.js';
import { is_module, read_slot, register, register_next, sync_fields, unregister } from './slots.js';
import { Tensor } from './tensor.js';
import { is_collection, is_plain_object, shown } from './values.js';

/** Items by name: an object, or pairs in an array, a `Map` or another dictionary. */
export type Entries<Item> =
  Readonly<Record<string, Item>> | Iterable<readonly [name: string, item: Item]> | Dictionary<Item>;

/** Adds or replaces. As in PyTorch, a plain tensor becomes a parameter that shares its storage. */
export function add_item(container: Module, name: string, kind: SlotKind, item: unknown): void {
  const wants_module = kind === SlotKind.module;
  if (wants_module ? !is_module(item) : !(item instanceof Tensor)) {
    const wanted = wants_module ? 'a module' : 'a tensor';
    throw new TypeError(`${host._name(container)}: item '${name}' must be ${wanted}, got ${shown(item)}`);
  }
  const value = wants_module || item instanceof Parameter ? item : new Parameter(item as Tensor);
  (container[STATE].slots.size === 0 ? register : register_next)(container, name, kind, value);
}

/** The position that `index` means among `length` items. */
export function check_index(container: Module, index: number, length: number): number {
  if (Number.isInteger(index) && index >= -length && index < length) return index < 0 ? index + length : index;
  throw new RangeError(`${host._name(container)}: index ${shown(index)} is out of range for ${length} items`);
}

/** A copy of an argument's items, or of the argument of that name in a trailing object. */
export function items_of(container: Module, given: unknown, argument: string): unknown[] {
  const is_named = is_plain_object(given) && Object.keys(given).join() === argument;
  const items: unknown = (is_named ? given[argument] : given) ?? [];
  if (is_collection(items)) return [...items];
  throw new TypeError(`${host._name(container)}: argument '${argument}' must be an array`);
}

/** What a dictionary's class holds. */
export const ITEM_KIND = Symbol('item kind');

function slots_of(dictionary: Module): Map<string, Slot> {
  sync_fields(dictionary);
  return dictionary[STATE].slots;
}

const keys_of = <Item>(dictionary: Dictionary<Item>): string[] =>
  [...slots_of(dictionary)].filter(([, slot]) => slot.kind === dictionary[ITEM_KIND]).map(([key]) => key);

const entries_of = <Item>(dictionary: Dictionary<Item>): [string, Item][] =>
  keys_of(dictionary).map((key) => [key, read_slot(dictionary, key) as Item]);

const holds = <Item>(dictionary: Dictionary<Item>, key: string): boolean =>
  slots_of(dictionary).get(key)?.kind === dictionary[ITEM_KIND];

function read_item<Item>(dictionary: Dictionary<Item>, key: string): Item {
  if (holds(dictionary, key)) return read_slot(dictionary, key) as Item;
  throw new RangeError(
    `${host._name(dictionary)}: there is no key ${shown(key)}; the keys are ${keys_of(dictionary).join(', ')}`,
  );
}

function remove_item(dictionary: Module, key: string): void {
  host._erase_slot(dictionary, key);
  unregister(dictionary, key);
}

function add_entries<Item>(dictionary: Dictionary<Item>, given: unknown): void {
  const kind = dictionary[ITEM_KIND];
  let entries: unknown[];
  if (is_plain_object(given)) {
    // PyTorch sorts a plain dict of parameters, but not one of modules.
    const keys = kind === SlotKind.module ? Object.keys(given) : Object.keys(given).sort();
    entries = keys.map((key) => [key, given[key]]);
  } else {
    entries = given instanceof Dictionary ? entries_of(given) : items_of(dictionary, given, 'entries');
  }

  for (const entry of entries) {
    if (!Array.isArray(entry) || entry.length !== 2 || typeof entry[0] !== 'string') {
      throw new TypeError(`${host._name(dictionary)}: each entry must be a pair of a string and an item`);
    }
    add_item(dictionary, entry[0], kind, entry[1]);
  }
}

/** Items by name, in the order they were added. As in Python, iterating gives the keys. */
export abstract class Dictionary<Item> extends Module implements Iterable<string> {
  /** @internal */
  declare readonly [ITEM_KIND]: SlotKind;

  protected constructor(class_name: string, entries: Entries<Item> | null) {
    construct_around(host._create_module(class_name));
    super();
    add_entries(this, entries);
  }

  /** How many items it holds. */
  get length(): number {
    return keys_of(this).length;
  }

  /** Python's `dictionary[key]`, which throws if there is no such key. */
  get<Found extends Item = Item>(key: string): Found {
    return read_item(this, key) as Found;
  }

  /** Adds or replaces. */
  set(key: string, item: Item): this {
    add_entries(this, [[key, item]]);
    return this;
  }

  /** Python's `key in dictionary`. */
  has(key: string): boolean {
    return holds(this, key);
  }

  /** Removes an item and returns it. */
  pop(key: string): Item {
    const item = read_item(this, key);
    remove_item(this, key);
    return item;
  }

  /** Removes every item. */
  clear(): void {
    for (const key of keys_of(this).reverse()) remove_item(this, key);
  }

  /** Adds or replaces several items. */
  update(entries: Entries<Item>): this {
    add_entries(this, entries);
    return this;
  }

  /** The keys, in order. */
  keys(): string[] {
    return keys_of(this);
  }

  /** The items, in order. */
  values(): Item[] {
    return entries_of(this).map(([, item]) => item);
  }

  /** Each key with its item, in order. */
  items(): [key: string, item: Item][] {
    return entries_of(this);
  }

  /** The keys, in order. */
  [Symbol.iterator](): Iterator<string> {
    return keys_of(this).values();
  }
}
