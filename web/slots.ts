// Keeps a module's properties and its C++ slots in step.
import * as host from './generated/host.js';
import type { Module } from './module.js';
import { handle_of, SETTINGS, type Slot, SlotKind, STATE } from './module_state.js';
import { Buffer, Parameter, transient_buffers } from './parameter.js';
import { fetch_as, Tensor } from './tensor.js';
import { shown } from './values.js';

type Fields = Record<string, unknown>;
export type SlotValue = Tensor | Module | null;

export const is_module = (value: unknown): value is Module =>
  typeof value === 'object' && value !== null && STATE in value;

export const children_of = (module: Module): Module[] => module[STATE].children as Module[];

export const tensor_class = (kind: SlotKind): { prototype: object } =>
  kind === SlotKind.parameter ? Parameter : Buffer;

function list_children(module: Module): void {
  const state = module[STATE];
  state.children = [...state.slots.values()].map((slot) => slot.value).filter(is_module);
}

export function read_slot(module: Module, name: string): unknown {
  const slot = module[STATE].slots.get(name)!;
  if (slot.field !== null) return (module as unknown as Fields)[slot.field];
  if (slot.value === undefined || (slot.value instanceof Tensor && slot.value._handle < 0)) {
    slot.value = fetch_as(tensor_class(slot.kind), () => host._get_tensor(module, name));
  }
  return slot.value;
}

/** Gives C++ the value, which it checks, and only then records it. */
function store(module: Module, name: string, kind: SlotKind, value: unknown, field: string | null): void {
  host._set_slot(module, name, kind, value as SlotValue);
  if (value instanceof Tensor) value.keep();

  const state = module[STATE];
  const previous = state.slots.get(name);
  state.slots.set(name, { kind, value: value as SlotValue, field });
  if (!previous && is_module(value)) state.children.push(value);
  else if (previous?.kind === SlotKind.module || kind === SlotKind.module) list_children(module);
}

// One pair of accessors for each name lets modules of one class keep one hidden class.
const accessors = new Map<string, PropertyDescriptor>();
const MOST_SHARED_ACCESSORS = 1024;

function accessor_for(name: string): PropertyDescriptor {
  const accessor = accessors.get(name) ?? {
    configurable: true,
    get(this: Module): unknown {
      return read_slot(this, name);
    },
    set(this: Module, value: unknown): void {
      const { kind, field } = this[STATE].slots.get(name)!;
      store(this, name, kind, value, field);
      if (field !== null) (this as unknown as Fields)[field] = value;
    },
  };
  if (accessors.size < MOST_SHARED_ACCESSORS) accessors.set(name, accessor);
  return accessor;
}

const ACCESSOR_NAMES = ['forward', 'length', 'training', '__proto__'];

/** A slot is a property too, unless that would hide a method or a field. An option of the same name gives way. */
function expose(module: Module, name: string): void {
  if (Object.hasOwn(module, name) || ACCESSOR_NAMES.includes(name)) return;
  for (let holder: object | null = module; holder; holder = Object.getPrototypeOf(holder) as object | null) {
    if (typeof Object.getOwnPropertyDescriptor(holder, name)?.value === 'function') return;
  }
  Object.defineProperty(module, name, accessor_for(name));
}

function remove_slot(module: Module, name: string): void {
  module[STATE].slots.delete(name);
  if (Object.getOwnPropertyDescriptor(module, name)?.get) Reflect.deleteProperty(module, name);
}

function forget(module: Module, name: string, slot: Slot): void {
  remove_slot(module, name);
  if (slot.kind === SlotKind.module) list_children(module);
}

/** Registers a parameter, a buffer or a child under an explicit name. */
export function register(module: Module, name: string, kind: SlotKind, value: unknown): void {
  // Fields declared earlier come first.
  if (module[STATE].is_users) sync_fields(module);
  register_next(module, name, kind, value);
}

/** `register`, without the search for new fields, which would make filling a container take quadratic time. */
export function register_next(module: Module, name: string, kind: SlotKind, value: unknown): void {
  if (typeof name !== 'string') throw new TypeError(`argument 'name' must be a string, got ${shown(name)}`);
  const field =
    module[STATE].slots.get(name)?.field ?? (Object.getOwnPropertyDescriptor(module, name)?.enumerable ? name : null);
  store(module, name, kind, value, field);
  if (field === null) expose(module, name);
  else (module as unknown as Fields)[field] = value;
}

/** Forgets a slot that C++ has dropped, and the field that held it. */
export function unregister(module: Module, name: string): void {
  const slot = module[STATE].slots.get(name)!;
  forget(module, name, slot);
  if (slot.field !== null) Reflect.deleteProperty(module, slot.field);
}

/** Learns the slots of a module that C++ has built or rebuilt, and of any children that are new. */
export function mirror(module: Module): void {
  const state = module[STATE];
  const previous = new Map(state.slots);
  for (const name of previous.keys()) remove_slot(module, name);

  for (const [name, kind, child] of host._slots(module) as [string, SlotKind, Module | null][]) {
    const field = previous.get(name)?.field ?? null;
    const value = field === null ? undefined : previous.get(name)?.value;
    state.slots.set(name, { kind, value: kind === SlotKind.module ? child : value, field });
    expose(module, name);
    if (child?.[STATE].slots.size === 0) mirror(child);
  }
  list_children(module);
}

function kind_of(value: unknown): SlotKind | undefined {
  if (is_module(value)) return SlotKind.module;
  if (value instanceof Parameter) return SlotKind.parameter;
  if (value instanceof Buffer) return transient_buffers.has(value) ? SlotKind.transient_buffer : SlotKind.buffer;
  return undefined;
}

/** A field that has changed replaces its slot's value; one that no longer holds anything of the kind ends the slot. */
function follow_field(module: Module, name: string, slot: Slot): void {
  const value = (module as unknown as Fields)[slot.field!];
  if (value === slot.value) return;
  const keeps_kind = value === null || (value instanceof Tensor && slot.kind !== SlotKind.module);
  const kind = kind_of(value) ?? (keeps_kind ? slot.kind : undefined);
  if (kind !== undefined) {
    store(module, name, kind, value, slot.field);
  } else {
    host._erase_slot(module, name);
    forget(module, name, slot);
  }
}

/** A field's definition passes over the property's setter, so this assigns it as Python would have. */
function move_to_setting(module: Module, name: string): void {
  const value = (module as unknown as Fields)[name];
  if (module[STATE].slots.has(name) || is_module(value)) return;
  if (value !== undefined) Reflect.set(Object.getPrototypeOf(module) as object, name, value, module);
  Reflect.deleteProperty(module, name);
}

/** Registers the fields of one module that hold a module, a `Parameter` or a `Buffer`. */
export function sync_fields(module: Module): void {
  const state = module[STATE];
  const { slots } = state;
  const fields = module as unknown as Fields;
  const keys = Object.keys(module);
  for (const key of keys) if (module[SETTINGS].includes(key)) move_to_setting(module, key);
  state.has_fields ||= keys.some((key) => fields[key] instanceof Tensor || is_module(fields[key]) || slots.has(key));
  if (!state.has_fields || state.handle === 0) return;

  const unbound = new Set(keys);
  const explicit = new Map<unknown, Slot>();
  for (const [name, slot] of slots) {
    if (slot.field === null && unbound.has(name)) slot.field = name;
    if (slot.field === null) {
      if (slot.value) explicit.set(slot.value, slot);
      continue;
    }
    unbound.delete(slot.field);
    follow_field(module, name, slot);
  }

  for (const field of unbound) {
    const named = state.is_users ? explicit.get(fields[field]) : undefined;
    const kind = kind_of(fields[field]);
    if (named?.field === null)
      named.field = field; // The explicit name wins.
    else if (kind !== undefined) store(module, field, kind, fields[field], field);
  }
}

/** Runs `sync_one` on each module in a tree before it looks for that one's children, and gives them all. */
export function sync_tree(root: Module, sync_one: (module: Module) => void): Set<Module> {
  const modules = new Set([root]);
  for (const module of modules) {
    sync_one(module);
    for (const child of children_of(module)) modules.add(child);
  }
  return modules;
}

/** Brings C++'s tree up to date with the fields of every module in it. Each method that walks the tree starts here. */
export function sync<Root extends Module>(root: Root): Root {
  handle_of(root);
  sync_tree(root, sync_fields);
  return root;
}
