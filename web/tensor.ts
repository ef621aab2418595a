import { op_method } from './call.js';
import { copy_out, to_nested } from './elements.js';
import { METHODS, PROPERTIES, type TensorOps } from './generated/tensor_ops.js';
import { Freed, freed_error, Handle } from './handle.js';
import { define_method, guard_method } from './members.js';
import { adopt, free } from './residency.js';
import { DISPOSE, INSPECT } from './runtime.js';
import { tensor } from './tensor_from.js';
import type { Nested, TensorData, TypedArray } from './types.js';

/** The handle for the tensor being constructed. */
let incoming = 0;
/** What tensors from C++ become, while a module hands out its own. */
let incoming_prototype: object | null = null;

export interface Tensor extends Omit<TensorOps, 'copy_'> {
  /** Writes a tensor, broadcast and converted, or a typed array of as many elements, into this tensor. */
  copy_(src: Tensor | TypedArray, non_blocking?: boolean): this;
  /** `dispose`, for `using`. */
  [Symbol.dispose](): void;
}

/** A strided view of numbers in wasm memory. Make one with `torch.tensor`; it never needs freeing. */
export class Tensor extends Handle {
  protected constructor() {
    if (incoming === 0) throw new TypeError('make a tensor with torch.tensor(data), not with new');
    super();
    adopt(this, incoming);
    incoming = 0;
  }

  /** A row-major copy of the elements. */
  data(): TensorData;
  /** Fills `into`, which has this tensor's length and array type, and returns it. */
  data<Into extends TypedArray>(into: Into): Into;
  data(into?: TypedArray): TypedArray {
    return copy_out(this, into);
  }

  /** The elements as nested arrays of numbers, or of booleans. Throws for an int64 beyond 2⁵³. */
  tolist<List extends Nested<number | boolean> = Nested<number>>(): List {
    return to_nested(this, 'tolist', this.shape) as List;
  }

  /** The one element of this tensor, as a number, or a boolean for dtype bool. */
  item<Item extends number | boolean = number>(): Item {
    return to_nested(this, 'item', []) as Item;
  }

  /** Lets this tensor outlive the `forward` or `scope` that made it, for a closure or a #private field. */
  keep(): this {
    if (this._handle < 0) throw freed_error(this);
    this._kept = true;
    this._left_over = false;
    return this;
  }

  /** Frees this tensor now. Its views live on, and a second call does nothing. */
  dispose(): void {
    free(this, Freed.disposed);
  }
}

Object.defineProperty(Tensor, 'name', { value: 'Tensor' }); // Minifying would change it.

const Constructor = Tensor as unknown as new () => Tensor;

export function wrap_tensor(handle: number): Tensor {
  incoming = handle;
  const wrapped = new Constructor();
  return incoming_prototype ? (Object.setPrototypeOf(wrapped.keep(), incoming_prototype) as Tensor) : wrapped;
}

/** Runs `fetch`, making each tensor that is new to JavaScript a kept instance of a subclass. */
export function fetch_as<Result>(subclass: { prototype: object }, fetch: () => Result): Result {
  incoming_prototype = subclass.prototype;
  try {
    return fetch();
  } finally {
    incoming_prototype = null;
  }
}

for (const [name, index] of Object.entries(METHODS)) define_method(Tensor.prototype, name, op_method(index));
for (const [name, index] of Object.entries(PROPERTIES)) {
  Object.defineProperty(Tensor.prototype, name, { get: op_method(index), configurable: true });
}

const copy_tensor = op_method(METHODS.copy_);
define_method(Tensor.prototype, 'copy_', function (this: Tensor, source: unknown, ...rest: unknown[]): unknown {
  if (!ArrayBuffer.isView(source)) return copy_tensor.call(this, source, ...rest);
  const elements = tensor(source as TypedArray, { shape: this.shape, dtype: this.dtype });
  try {
    return copy_tensor.call(this, elements, ...rest);
  } finally {
    elements.dispose();
  }
});
define_method(Tensor.prototype, DISPOSE, function (this: Tensor): void {
  this.dispose();
});
define_method(Tensor.prototype, INSPECT, function (this: Tensor): string {
  return this._handle < 0 ? 'tensor(<freed>)' : this.toString();
});
// An operator such as `>` would otherwise see NaN, and say nothing.
define_method(Tensor.prototype, Symbol.toPrimitive, function (this: Tensor, hint: string): string | number {
  if (hint !== 'number') return this.toString();
  if (this.numel() === 1) return Number(this.item());
  throw new TypeError('only a tensor of one element is a number; for operators, use methods such as mul and gt');
});
guard_method(Tensor.prototype, 'data', "a tensor's data cannot be assigned: write to it with copy_");
