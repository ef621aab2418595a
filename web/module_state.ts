// What the library knows about a JavaScript module, kept under a symbol so that no field of a user's can clash.
import { add_ballast } from './ballast.js';
import { core } from './runtime.js';
import type { Tensor } from './tensor.js';

export const STATE = Symbol('module state');

/** On a class's prototype, the properties whose values C++ holds: `training`, and a layer's options. */
export const SETTINGS = Symbol('settings');

export interface Stateful {
  [STATE]: ModuleState;
}

/** `Slot::Kind` in `src/nn/slots.h`. */
export const enum SlotKind {
  parameter,
  buffer,
  transient_buffer,
  module,
}

/** The mirror of a C++ slot. Through these, a JavaScript parent keeps its children alive. */
export interface Slot {
  kind: SlotKind;
  /** Undefined for a tensor that JavaScript has not asked for yet. */
  value: Tensor | Stateful | null | undefined;
  /** The user's field that holds it, if one does. Writes to a field cannot be seen, so `sync` compares it. */
  field: string | null;
}

export type Hook = (module: never, args: unknown[], output?: unknown) => unknown;

export class ModuleState {
  readonly slots = new Map<string, Slot>();
  /** The modules among `slots`, in order. */
  children: Stateful[] = [];
  pre_hooks: Hook[] = [];
  hooks: Hook[] = [];
  /** Its class is the user's own, so its `forward` may be too. */
  is_users = false;
  has_run = false;
  /** A field has held a tensor or a module, so a slot may be bound to one. */
  has_fields = false;
  /** The last search that reached it. */
  found = 0;

  /** @param handle Zero once it is disposed. */
  constructor(public handle: number) {}
}

const wrappers = new Map<number, WeakRef<Stateful>>();

/** The built-in classes by name, for modules that C++ made. */
export const built_in_classes = new Map<string, { prototype: object }>();

function release(handle: number): void {
  wrappers.delete(handle);
  core.release_module(handle);
}

// C++ may have sent the module again, to a new wrapper, between a collection and its finalizer.
const finalizer = new FinalizationRegistry<number>((handle) => {
  if (wrappers.has(handle) && !wrapper_with(handle)) release(handle);
});

export function attach_state(module: object, handle: number): ModuleState {
  const state = new ModuleState(handle);
  Object.defineProperty(module, STATE, { value: state });
  wrappers.set(handle, new WeakRef(module as Stateful));
  finalizer.register(module, handle, state);
  add_ballast();
  return state;
}

/** Lets go of the C++ module, which has been disposed. */
export function detach_state(handle: number): void {
  const state = wrapper_with(handle)?.[STATE];
  release(handle);
  if (!state) return;
  finalizer.unregister(state);
  state.handle = 0;
  state.children = [];
}

export const wrapper_with = (handle: number): Stateful | undefined => wrappers.get(handle)?.deref();

/** The wrapper of a module that C++ sent. A new one has no slots until it is mirrored. */
export function wrapper_for(handle: number, class_name: string): Stateful {
  const known = wrapper_with(handle);
  if (known) return known;
  const module = Object.create(
    (built_in_classes.get(class_name) ?? built_in_classes.get('Module')!).prototype,
  ) as Stateful;
  attach_state(module, handle);
  return module;
}

export function handle_of(module: Stateful): number {
  const { handle } = module[STATE];
  if (handle === 0) throw new Error(`this ${module.constructor.name} was freed by dispose()`);
  return handle;
}
