import { type IncompatibleKeys, load_module, save_module, type StateDictOptions } from './checkpoints.js';
import { clone_module } from './clone.js';
import { dispose_module } from './disposal.js';
import { add_hook, adopt_users_class, type RemovableHandle } from './forward.js';
import * as host from './generated/host.js';
import { define_method, guard_method } from './members.js';
import { attach_state, built_in_classes, type ModuleState, SETTINGS, SlotKind, STATE } from './module_state.js';
import { check_argument, FUNCTION } from './named_arguments.js';
import { Buffer, is_persistent, Parameter } from './parameter.js';
import type { LoadOptions } from './reading.js';
import { DISPOSE, INSPECT } from './runtime.js';
import { children_of, register, sync, unregister } from './slots.js';
import type { Source } from './sources.js';
import { fetch_as, type Tensor } from './tensor.js';

/** Pairs of a dotted path and what is there. */
export type Named<Value> = [name: string, value: Value][];

export interface TensorListOptions {
  prefix?: string;
  recurse?: boolean;
  /** By default a tied tensor is listed once. */
  remove_duplicate?: boolean;
}

export interface ModuleListOptions {
  prefix?: string;
  include_self?: boolean;
  /** By default a shared module is listed once. */
  remove_duplicate?: boolean;
}

/** The C++ module for the built-in being constructed. */
let incoming = 0;

/** Passes a built-in's C++ module to the `Module` constructor, which must run next. */
export function construct_around(handle: number): void {
  incoming = handle;
}

/** For C++ to check: these take Python's arguments or the C++ API's. */
type Listing<Value> = (module: Module, ...args: unknown[]) => Named<Value>;

const list_parameters = (module: Module, args: unknown[]): Named<Parameter> => {
  sync(module);
  return fetch_as(Parameter, () => (host.named_parameters as Listing<Tensor>)(module, ...args));
};
const list_buffers = (module: Module, args: unknown[]): Named<Buffer> => {
  sync(module);
  return fetch_as(Buffer, () => (host.named_buffers as Listing<Tensor>)(module, ...args));
};
const list_modules = (module: Module, args: unknown[]): Named<Module> =>
  (host.named_modules as Listing<Module>)(sync(module), ...args);
const values_of = <Value>(named: Named<Value>): Value[] => named.map(([, value]) => value);

function apply_to_tree(module: Module, visit: (module: Module) => void): void {
  for (const child of new Set(children_of(module))) apply_to_tree(child, visit);
  visit(module);
}

export interface Module {
  /** `dispose`, for `using`. */
  [Symbol.dispose](): void;
}

/**
 * The base of every layer and model. A field that holds a module, an `nn.Parameter` or an `nn.Buffer` registers itself.
 * A new module is in eval mode, and never needs freeing.
 */
export class Module {
  /** @internal */
  declare [STATE]: ModuleState;
  /** @internal */
  declare [SETTINGS]: string[];

  constructor() {
    const handle = incoming || host._create_module('Module');
    incoming = 0;
    attach_state(this, handle);
    if (built_in_classes.get(new.target.name) === new.target) return;
    host._set_name(this, new.target.name || 'Module');
    adopt_users_class(this);
  }

  /** Runs the module. Tensors made inside are freed on return, unless returned, stored on a public field or kept. */
  forward(...inputs: unknown[]): unknown;
  forward(): unknown {
    throw new Error(`${host._name(this)} has no forward method`);
  }

  /** The class's name. A built-in's survives minifying. */
  name(): string {
    return host._name(this);
  }

  /** Adds a parameter, or a place for one, and returns it. */
  register_parameter<Value extends Tensor | null>(name: string, param: Value): Value {
    register(this, name, SlotKind.parameter, param);
    return param;
  }

  /** Adds a buffer, which `state_dict` holds if it is `persistent`, and returns it. */
  register_buffer<Value extends Tensor | null>(
    name: string,
    tensor: Value,
    persistent?: boolean | { persistent?: boolean },
  ): Value {
    register(
      this,
      name,
      is_persistent('register_buffer', persistent) ? SlotKind.buffer : SlotKind.transient_buffer,
      tensor,
    );
    return tensor;
  }

  /** Adds a child and returns it. If a field then holds it, this name is still its key. */
  register_module<Child extends Module | null>(name: string, module: Child): Child {
    register(this, name, SlotKind.module, module);
    return module;
  }

  /** Removes a child, and the field that held it. */
  unregister_module(name: string): void {
    host.unregister_module(sync(this), name);
    unregister(this, name);
  }

  /** The parameters of this module and, unless `recurse` is false, of its descendants. */
  parameters(recurse?: boolean | { recurse?: boolean }): Parameter[] {
    return values_of(list_parameters(this, [recurse]));
  }

  /** `parameters`, each with its dotted name. */
  named_parameters(recurse?: boolean | TensorListOptions): Named<Parameter>;
  /** `parameters`, each with its dotted name under `prefix`. */
  named_parameters(prefix: string, recurse?: boolean | TensorListOptions, remove_duplicate?: boolean): Named<Parameter>;
  named_parameters(...args: unknown[]): Named<Parameter> {
    return list_parameters(this, args);
  }

  /** The buffers of this module and, unless `recurse` is false, of its descendants. */
  buffers(recurse?: boolean | { recurse?: boolean }): Buffer[] {
    return values_of(list_buffers(this, [recurse]));
  }

  /** `buffers`, each with its dotted name. */
  named_buffers(recurse?: boolean | TensorListOptions): Named<Buffer>;
  /** `buffers`, each with its dotted name under `prefix`. */
  named_buffers(prefix: string, recurse?: boolean | TensorListOptions, remove_duplicate?: boolean): Named<Buffer>;
  named_buffers(...args: unknown[]): Named<Buffer> {
    return list_buffers(this, args);
  }

  /** The modules that this one holds directly. */
  children(): Module[] {
    return values_of(host.named_children(sync(this)) as Named<Module>);
  }

  /** `children`, each with its name. */
  named_children(): Named<Module> {
    return host.named_children(sync(this)) as Named<Module>;
  }

  /** This module and all its descendants, parents first. */
  modules(include_self?: boolean | { include_self?: boolean }): Module[] {
    return values_of(list_modules(this, [include_self]));
  }

  /** `modules`, each with its dotted name. */
  named_modules(include_self?: boolean | ModuleListOptions): Named<Module>;
  /** `modules`, each with its dotted name under `prefix`. */
  named_modules(prefix: string, include_self?: boolean | ModuleListOptions, remove_duplicate?: boolean): Named<Module>;
  named_modules(...args: unknown[]): Named<Module> {
    return list_modules(this, args);
  }

  /** Calls `fn` on every descendant, children before their parent, and then on this module. */
  apply(fn: (module: Module) => void): this {
    check_argument('apply', 'fn', FUNCTION, fn);
    apply_to_tree(sync(this), fn);
    return this;
  }

  /** A deep copy of the module and its public fields, in which whatever was tied is still tied. */
  clone(): this {
    return clone_module(this);
  }

  /** Every parameter and persistent buffer by its dotted name, sharing this module's storage. */
  state_dict(named: { prefix?: string } = {}): Record<string, Tensor> {
    return host.state_dict(sync(this), named) as Record<string, Tensor>;
  }

  /**
   * Copies weights in from a state dict, or from the part of a checkpoint that fits. It folds weight norm and spectral
   * norm. If it throws, nothing has changed.
   */
  load_state_dict(state_dict: object, strict?: boolean | StateDictOptions): IncompatibleKeys;
  load_state_dict(...args: unknown[]): IncompatibleKeys {
    return (host.load_state_dict as (...all: unknown[]) => unknown)(sync(this), ...args) as IncompatibleKeys;
  }

  /** `torch.load` and `load_state_dict` in one, which reads only the tensors that this module needs. */
  load(source: Source, options: LoadOptions & StateDictOptions = {}): Promise<IncompatibleKeys> {
    return load_module(this, source, options);
  }

  /** The state dict as a safetensors file. */
  save(): Uint8Array<ArrayBuffer> {
    return save_module(this);
  }

  /** Whether this module is in training mode. Setting it leaves the children as they are. */
  get training(): boolean {
    return host.is_training(this);
  }

  /** Switches this module alone; `train` switches its descendants too. */
  set training(mode: boolean) {
    host.training(this, mode);
  }

  /** `training`, as the C++ API spells it. */
  is_training(): boolean {
    return host.is_training(this);
  }

  /** Switches this module and its descendants to real dropout and batch statistics. */
  train(mode?: boolean | { mode?: boolean }): this {
    host.train(sync(this), mode as boolean);
    return this;
  }

  /** Switches this module and its descendants back to eval mode, in which they start. */
  eval(): this {
    host.train(sync(this), false);
    return this;
  }

  /** Accepts `'cpu'` and `'float32'`, which every module already is, and explains any other. */
  to(target: 'cpu' | 'float32' | { device?: 'cpu'; dtype?: 'float32' }, dtype?: 'float32'): this;
  to(...args: unknown[]): this {
    (host.to as (...all: unknown[]) => void)(this, ...args);
    return this;
  }

  /** There is no autograd, so this finds nothing to clear. */
  zero_grad(set_to_none?: boolean | { set_to_none?: boolean }): void {
    host.zero_grad(this, set_to_none as boolean);
  }

  /** Whether the module can be saved, as in the C++ API. */
  is_serializable(): boolean {
    return host.is_serializable(this);
  }

  /** Calls `hook` after each `forward`. What it returns, if anything, replaces the output. */
  register_forward_hook<Output = Tensor>(
    hook: (module: this, args: Tensor[], output: Output) => unknown,
    named?: { prepend?: boolean },
  ): RemovableHandle {
    return add_hook(this, 'hooks', hook, named);
  }

  /** Calls `hook` before each `forward`. What it returns, if anything, replaces the arguments. */
  register_forward_pre_hook(
    hook: (module: this, args: Tensor[]) => unknown,
    named?: { prepend?: boolean },
  ): RemovableHandle {
    return add_hook(this, 'pre_hooks', hook, named);
  }

  /** Frees the module now, with the children and tensors that no other module has. A second call does nothing. */
  dispose(): void {
    dispose_module(this);
  }

  /** PyTorch's `repr`. */
  toString(): string {
    return host._repr(sync(this));
  }
}

/** Marks a class as built in, under a name that minifying cannot change, by which C++ knows it too. */
export function name_built_in(name: string, built_in: { prototype: object }): void {
  built_in_classes.set(name, Object.defineProperty(built_in, 'name', { value: name }));
  if (built_in === Module) return;
  // A parent that runs in C++ would not see the replacement.
  guard_method(built_in.prototype, 'forward', `${name}: forward cannot be assigned; use a subclass or a hook`);
}

name_built_in('Module', Module);
Module.prototype[SETTINGS] = ['training'];
define_method(Module.prototype, DISPOSE, function (this: Module): void {
  dispose_module(this);
});
define_method(Module.prototype, INSPECT, function (this: Module): string {
  return this[STATE].handle === 0 ? `${this.constructor.name}(<freed>)` : host._repr(sync(this));
});
