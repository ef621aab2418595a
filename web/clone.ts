// Deep copies of modules. C++ copies the modules and tensors; this copies the fields around them.
import { adopt_users_class, update_interception } from './forward.js';
import * as host from './generated/host.js';
import type { Module } from './module.js';
import { attach_state, built_in_classes, STATE } from './module_state.js';
import { Options } from './options.js';
import { PackedSequence } from './packed_sequence.js';
import { transient_buffers } from './parameter.js';
import { is_module, mirror, sync } from './slots.js';
import { Tensor } from './tensor.js';
import { is_plain_object } from './values.js';

type Container = unknown[] | Map<unknown, unknown> | Set<unknown> | PackedSequence | Record<string, unknown>;

// Not their subclasses, whose constructors a copy would need.
const CONTAINERS = ['Array', 'Map', 'Set'];

const is_container = (value: object): value is Container =>
  is_plain_object(value) || value instanceof PackedSequence || CONTAINERS.includes(value.constructor.name);

/** `Object.entries`, with the keys that are symbols. */
function fields_of(value: object): [PropertyKey, unknown][] {
  const fields: Record<PropertyKey, unknown> = { ...value };
  return Reflect.ownKeys(fields).map((key) => [key, fields[key]]);
}

const is_bytes = (value: unknown): value is Uint8Array | ArrayBuffer =>
  value instanceof ArrayBuffer || (ArrayBuffer.isView(value) && !(value instanceof DataView));

function refuse(path: string, what: string): never {
  throw new TypeError(`clone: cannot copy '${path}', which is ${what}`);
}

/** Only a constructor can give an object #private fields, and only a class's source shows that it has them. */
function refuse_private_fields(module: Module, path: string): void {
  let own = module.constructor;
  for (; built_in_classes.get(own.name) !== own; own = Object.getPrototypeOf(own) as typeof own) {
    const field = /this\.(#[\w$]+)/.exec(own.toString());
    if (field) refuse(`${path}.${field[1]!}`, 'private');
  }
}

/** Finds every module and tensor that a value holds, and checks that the rest can be copied. */
function survey(value: unknown, path: string, found: Set<unknown>): void {
  if (typeof value === 'function') refuse(path, 'a function');
  if (typeof value !== 'object' || value === null || found.has(value)) return;
  found.add(value);
  if (value instanceof Tensor || value instanceof Options || is_bytes(value)) return;

  if (is_module(value)) {
    refuse_private_fields(sync(value), path);
    for (const [name, slot] of value[STATE].slots) {
      if (is_module(slot.value)) survey(slot.value, `${path}.${name}`, found);
    }
  } else if (!is_container(value)) {
    refuse(path, `an instance of ${value.constructor.name}`);
  }
  if (value instanceof Map || value instanceof Set) survey([...value], path, found);
  for (const [key, item] of fields_of(value)) survey(item, `${path}.${String(key)}`, found);
}

function copy_fields(original: object, copy: object, copies: Map<unknown, unknown>): void {
  for (const [key, item] of fields_of(original)) {
    Object.defineProperty(copy, key, {
      value: copy_of(item, copies),
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
}

function copy_of(value: unknown, copies: Map<unknown, unknown>): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const remember = <Copy>(copy: Copy): Copy => (copies.set(value, copy), copy);

  if (value instanceof Options) return remember(value._copy());
  if (value instanceof ArrayBuffer) return remember(value.slice(0));
  if (is_bytes(value)) return remember(Uint8Array.prototype.slice.call(value));
  if (value instanceof Map) {
    const map = remember(new Map());
    for (const [key, item] of value) map.set(copy_of(key, copies), copy_of(item, copies));
    return map;
  }
  if (value instanceof Set) {
    const set = remember(new Set());
    for (const item of value) set.add(copy_of(item, copies));
    return set;
  }
  const prototype = Object.getPrototypeOf(value) as object | null;
  const copy = remember(Array.isArray(value) ? new Array<unknown>(value.length) : (Object.create(prototype) as object));
  copy_fields(value, copy, copies);
  return copy;
}

function finish_module(original: Module, copy: Module, copies: Map<unknown, unknown>): void {
  const from = original[STATE];
  const state = copy[STATE];
  copy_fields(original, copy, copies);
  for (const [name, { kind, value, field }] of from.slots) {
    state.slots.set(name, { kind, field, value: value && (copies.get(value) as typeof value) });
  }
  mirror(copy);

  // As in PyTorch, the copy has the same hooks.
  state.hooks = from.hooks;
  state.pre_hooks = from.pre_hooks;
  if (from.is_users) adopt_users_class(copy);
  else update_interception(copy);
}

export function clone_module<Root extends Module>(root: Root): Root {
  const found = new Set<unknown>();
  survey(root, host._name(root), found);
  const modules = [...found].filter(is_module);
  const tensors = [...found].filter((value) => value instanceof Tensor);
  const [handles, tensor_copies] = host.clone(modules, tensors);

  const copies = new Map<unknown, unknown>();
  tensors.forEach((tensor, index) => {
    const copy = Object.setPrototypeOf(tensor_copies[index]!.keep(), Object.getPrototypeOf(tensor) as object) as Tensor;
    if (transient_buffers.has(tensor)) transient_buffers.add(copy);
    copies.set(tensor, copy);
  });
  modules.forEach((module, index) => {
    const copy = Object.create(Object.getPrototypeOf(module) as object) as Module;
    attach_state(copy, handles[index]!);
    copies.set(module, copy);
  });
  for (const module of modules) finish_module(module, copies.get(module) as Module, copies);
  return copies.get(root) as Root;
}
