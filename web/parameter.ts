import { BOOLEAN, check_argument, type Kind, read_arguments } from './named_arguments.js';
import { fetch_as, Tensor } from './tensor.js';

const TENSOR: Kind = ['a tensor', (value) => value instanceof Tensor];

/** Reads a boolean that is true unless it is given, by position or by name. */
const read_flag = (owner: string, name: string, given: unknown): boolean =>
  read_arguments<Record<string, boolean>>(owner, { [name]: [BOOLEAN, true] }, [given])[name]!;

/** Makes a subclass whose constructor gives an alias of its argument. */
function define_alias(name: string, finish: (alias: Tensor, second: unknown) => void): unknown {
  function Alias(data: Tensor, second: unknown): Tensor {
    check_argument(name, 'data', TENSOR, data);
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
