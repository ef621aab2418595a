import { fetch_as, Tensor } from './tensor.js';
import { is_plain_object } from './wire.js';

/** Reads the optional boolean that follows `data`, by position or by name. */
function read_flag(owner: string, name: string, given: unknown): boolean {
  const unknown_name = is_plain_object(given) ? Object.keys(given).find((key) => key !== name) : undefined;
  if (unknown_name !== undefined) throw new TypeError(`${owner}: unknown argument '${unknown_name}'`);
  const flag = (is_plain_object(given) ? given[name] : given) ?? true;
  if (typeof flag !== 'boolean') throw new TypeError(`${owner}: argument '${name}' must be a boolean`);
  return flag;
}

/** Makes a subclass whose constructor gives an alias of its argument. */
function define_alias(name: string, finish: (alias: Tensor, second: unknown) => void): unknown {
  function Alias(data: unknown, second: unknown): Tensor {
    if (!(data instanceof Tensor)) throw new TypeError(`${name}: argument 'data' must be a tensor`);
    const alias = fetch_as(new.target as { prototype: object }, () => data.detach());
    finish(alias, second);
    return alias;
  }
  Object.setPrototypeOf(Alias.prototype, Tensor.prototype);
  return Object.defineProperty(Alias, 'name', { value: name });
}

/** A tensor that registers itself as a parameter when a module's field holds it. */
export type Parameter = Tensor;
/** A tensor that registers itself as a parameter when a module's field holds it. It shares `data`'s storage. */
export const Parameter = define_alias('Parameter', (_, second) => read_flag('Parameter', 'requires_grad', second)) as {
  /** There is no autograd, so `requires_grad` changes nothing that can be seen. */
  new (data: Tensor, requires_grad?: boolean | { requires_grad?: boolean }): Parameter;
  /** For `instanceof`. */
  prototype: Parameter;
};

/** The buffers that `state_dict` leaves out. */
export const transient_buffers = new WeakSet<Tensor>();

/** A tensor that registers itself as a buffer when a module's field holds it. */
export type Buffer = Tensor;
/** A tensor that registers itself as a buffer when a module's field holds it. It shares `data`'s storage. */
export const Buffer = define_alias('Buffer', (alias, second) => {
  if (!is_persistent('Buffer', second)) transient_buffers.add(alias);
}) as {
  /** `state_dict` leaves the buffer out if `persistent` is false. */
  new (data: Tensor, named?: { persistent?: boolean }): Buffer;
  /** For `instanceof`. */
  prototype: Buffer;
};

export const is_persistent = (owner: string, given: unknown): boolean => read_flag(owner, 'persistent', given);
