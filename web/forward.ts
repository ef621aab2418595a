// What happens around a module's `forward`: its hooks, and the scope that frees its intermediates.
import { call_method } from './call.js';
import * as host from './generated/host.js';
import { Handle } from './handle.js';
import type { Module } from './module.js';
import { handle_of, type Hook, STATE } from './module_state.js';
import { BOOLEAN, check_argument, FUNCTION, read_options } from './named_arguments.js';
import { PackedSequence } from './packed_sequence.js';
import { close_scope, open_scope, refuse_promise } from './scope.js';
import { sync, sync_fields } from './slots.js';
import { add_user_module } from './survivors.js';
import { is_plain_object } from './values.js';

type Forward = (this: Module, ...args: unknown[]) => unknown;

/** Returned when a hook is registered. */
export interface RemovableHandle {
  /** Takes the hook off its module. */
  remove(): void;
}

/** True if a call to the module must go through JavaScript. */
export function is_intercepted(module: Module): boolean {
  const state = module[STATE];
  return state.is_users || state.hooks.length + state.pre_hooks.length > 0;
}

/** A hook may store what it is given anywhere. */
function keep_all(value: unknown, seen = new Set<unknown>()): void {
  if (value instanceof Handle) value._kept = true;
  if (seen.has(value)) return;
  seen.add(value);
  if (Array.isArray(value) || value instanceof Set || value instanceof Map || value instanceof PackedSequence) {
    for (const item of value as Iterable<unknown>) keep_all(item, seen);
  } else if (is_plain_object(value)) {
    keep_all(Object.values(value), seen);
  }
}

function run_with_hooks(module: Module, forward: Forward, given: unknown[]): unknown {
  const { pre_hooks, hooks } = module[STATE];
  let args = given;
  for (const hook of pre_hooks) {
    keep_all(args);
    const replaced = hook(module as never, args) ?? args;
    args = Array.isArray(replaced) ? replaced : [replaced];
  }
  let output = forward.apply(module, args);
  for (const hook of hooks) {
    keep_all([args, output]);
    output = hook(module as never, args, output) ?? output;
  }
  return output;
}

/** Runs `forward` with the module's hooks, in a scope. */
export function run_scoped(module: Module, forward: Forward, args: unknown[]): unknown {
  const state = module[STATE];
  handle_of(module);
  const is_first = !state.has_run;
  if (is_first) sync(module); // So that a buffer stays one when `forward` stores a plain tensor in its field.
  state.has_run = true;

  const opened = open_scope();
  let result: unknown;
  try {
    const has_hooks = state.hooks.length + state.pre_hooks.length > 0;
    result = has_hooks ? run_with_hooks(module, forward, args) : forward.apply(module, args);
    refuse_promise(result, 'forward');
    return result;
  } finally {
    close_scope(opened, [result, args, module], is_first);
  }
}

function forward_in_cpp(this: Module, ...args: unknown[]): unknown {
  return call_method(handle_of(this), 0, args);
}

/** A built-in class's `forward`. Under a user's subclass, the hooks have been run, and a field may hold a new weight. */
export function run_built_in(module: Module, args: unknown[]): unknown {
  if (module[STATE].is_users) sync_fields(module);
  else if (is_intercepted(module)) return run_scoped(module, forward_in_cpp, args);
  return call_method(handle_of(module), 0, args);
}

function users_forward(this: Module, ...args: unknown[]): unknown {
  return run_scoped(this, (Object.getPrototypeOf(this) as { forward: Forward }).forward, args);
}

function refuse_forward_field(): never {
  throw new TypeError('forward must be a method, not a field, so that its intermediates can be freed');
}

// It cannot be redefined, so a class whose `forward` is a field fails when it is constructed.
const USERS_FORWARD: PropertyDescriptor = { get: () => users_forward, set: refuse_forward_field };

// Nothing can intercept a field's definition, so the engine would refuse it in its own words. This sees the usual one
// coming in the class's source, as it was written or as a compiler lowers it.
const ARROW_FIELD = /(?:[{};\n]\s*forward\s*=|\(this,\s*"forward",)\s*(?:async\s*)?(?:\([^()]*\)|[\w$]+)\s*=>/;

/** Makes the module one of a user's class: calls reach its `forward` through a scope, from C++ too. */
export function adopt_users_class(module: Module): void {
  const has_method = Object.hasOwn(Object.getPrototypeOf(module) as object, 'forward');
  if (!has_method && ARROW_FIELD.test(String(module.constructor))) refuse_forward_field();
  module[STATE].is_users = true;
  Object.defineProperty(module, 'forward', USERS_FORWARD);
  add_user_module(module);
  update_interception(module);
}

export function update_interception(module: Module): void {
  if (module[STATE].handle !== 0) host._intercept(module, is_intercepted(module));
}

export function add_hook(module: Module, list: 'hooks' | 'pre_hooks', hook: unknown, named: unknown): RemovableHandle {
  const owner = list === 'hooks' ? 'register_forward_hook' : 'register_forward_pre_hook';
  check_argument(owner, 'hook', FUNCTION, hook);
  const { prepend } = read_options<{ prepend: boolean }>(owner, { prepend: [BOOLEAN, false] }, named);
  handle_of(module);

  // The lists are replaced, never changed, so a hook may remove itself while they run.
  const state = module[STATE];
  const entry: Hook = (...args) => (hook as Hook)(...args);
  state[list] = prepend ? [entry, ...state[list]] : [...state[list], entry];
  update_interception(module);
  return {
    remove() {
      state[list] = state[list].filter((other) => other !== entry);
      update_interception(module);
    },
  };
}
