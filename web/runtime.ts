// The running wasm instance: its exports, its memory, and the words that both sides share.

/** What `bindings/` exports. Addresses above 2 GB arrive negative from memory, hence the `>>> 0` throughout. */
export interface Core {
  exchange_address(): number;
  grow_request(words: number): number;
  _call_op(index: number, start: number, count: number): number;
  _call_host(index: number, start: number, count: number): number;
  _call_method(index: number, start: number, count: number): number;
  _free_tensor(handle: number): void;
  release_module(handle: number): void;
  dispose_module(handle: number): void;
  _expose_elements(handle: number): number;
  end_exposure(): void;
  _make_parcel(handle: number): number;
  open_parcel(start: number, storage: number): number;
  retain_storage(storage: number): void;
  release_storage(storage: number): void;
  expose_if_unshared(storage: number): number;
  allocate_storage(size: number): number;
  UTF8ToString(address: number, bytes: number): string;
  stringToUTF8(text: string, address: number, bytes: number): number;
}

/** The words of `Exchange` in `bindings/wire.h`. */
export const enum Exchange {
  request,
  request_capacity,
  reply,
  live_bytes,
  address,
  length,
  detail,
}

/** What a call returns when it is not a tensor's handle. */
export const enum Status {
  first_argument = 0,
  nothing = -1,
  in_reply = -2,
  failed = -3,
  callback_failed = -4,
}

export let core: Core;

/** Views of wasm memory. They are replaced when it grows, so hold none across anything that may allocate. */
export let words = new Int32Array(0);
export let bytes = new Uint8Array(0);
export let doubles = new Float64Array(0);
export let floats = new Float32Array(0);

export let max_bytes = 0;

export let memory: WebAssembly.Memory | undefined;
let exchange = 0;

export function check_started(): void {
  if (!memory) throw new Error('Torchlet has not started: call `await torch.init()` first');
}

function view_memory({ buffer }: WebAssembly.Memory): void {
  words = new Int32Array(buffer);
  bytes = new Uint8Array(buffer);
  doubles = new Float64Array(buffer);
  floats = new Float32Array(buffer);
}

export function attach(exports: Core, wasm_memory: WebAssembly.Memory, limit: number): void {
  core = { ...exports }; // A copy has fast properties, which the object that Emscripten filled in has lost.
  memory = wasm_memory;
  max_bytes = limit;
  exchange = core.exchange_address() >>> 2;
  view_memory(wasm_memory);

  // Emscripten grows memory only through this method.
  wasm_memory.grow = (pages) => {
    const previous_pages = WebAssembly.Memory.prototype.grow.call(wasm_memory, pages);
    view_memory(wasm_memory);
    return previous_pages;
  };
}

export const read_exchange = (word: Exchange): number => words[exchange + word]! >>> 0;

/** The total size of the storages in wasm memory. */
export const live_bytes = (): number => doubles[read_exchange(Exchange.live_bytes) >>> 3]!;

const ERROR_CLASSES = [Error, TypeError, RangeError];

/** Passes a status on, or throws the error that it reports. */
export function checked(status: number): number {
  if (status !== Status.failed) return status;
  const message = core.UTF8ToString(read_exchange(Exchange.address), read_exchange(Exchange.length));
  throw new ERROR_CLASSES[read_exchange(Exchange.detail)]!(message);
}

/** Safari has no `Symbol.dispose`; this is the name that compilers use there. */
export const DISPOSE: typeof Symbol.dispose =
  (Symbol as Partial<SymbolConstructor>).dispose ?? (Symbol.for('Symbol.dispose') as typeof Symbol.dispose);
export const INSPECT = Symbol.for('nodejs.util.inspect.custom');
