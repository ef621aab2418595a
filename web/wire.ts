// Writes values for C++ and reads its replies. `bindings/wire.h` is the other end, and gives the format.
import { Handle, resident_with } from './handle.js';
import { handle_of, STATE, type Stateful, wrapper_for } from './module_state.js';
import { PackedSequence } from './packed_sequence.js';
import { use } from './residency.js';
import { bytes, checked, core, doubles, Exchange, read_exchange, words } from './runtime.js';
import { type Tensor, wrap_tensor } from './tensor.js';
import { is_plain_object, shown } from './values.js';

/** `Value::Kind`. */
const enum Tag {
  bool,
  int,
  whole,
  float,
  none,
  omitted,
  tensor,
  string,
  list,
  packed,
  dict,
  module,
  foreign,
}

const MOST_NESTING = 256;
// A sparse array can claim billions, and writing them would take minutes to run out of memory.
const MOST_ITEMS = 1 << 24;

// The request is a stack, since writing an argument may run a getter that makes a call of its own.
let request = 0;
let capacity = 0;
/** The next free word of the request. */
export let cursor = 0;

export function rewind(position: number): void {
  cursor = position;
}

function grow(count: number): void {
  checked(core.grow_request(Math.max(2 * (cursor + count), 4096)));
  request = read_exchange(Exchange.request) >>> 2;
  capacity = read_exchange(Exchange.request_capacity);
}

/** Makes room for `count` words at the cursor, which does not move, and gives it. */
export function borrow_request(count: number): number {
  if (cursor + count > capacity) grow(count);
  return cursor;
}

/** Also leaves room for a number. */
function write_head(tag: Tag, payload: number): void {
  const at = borrow_request(4) + request;
  words[at] = tag;
  words[at + 1] = payload;
  cursor += 2;
}

function write_text(tag: Tag, text: string): void {
  const most_bytes = 3 * text.length + 1;
  const at = borrow_request(4 + Math.ceil(most_bytes / 4)) + request;
  const length = core.stringToUTF8(text, 4 * (at + 2), most_bytes);
  write_head(tag, length);
  cursor += 2 * Math.ceil(length / 8);
}

function write_bigint(value: bigint): void {
  if (BigInt.asIntN(64, value) !== value) {
    write_text(Tag.foreign, `${String(value)}n, which does not fit int64`);
    return;
  }
  write_head(Tag.int, 0);
  words[request + cursor] = Number(BigInt.asIntN(32, value));
  words[request + cursor + 1] = Number(value >> 32n);
  cursor += 2;
}

function write_items(tag: Tag, items: readonly unknown[], nesting: number): void {
  const count = items.length;
  if (count > MOST_ITEMS) throw new RangeError(`an array in an argument may have ${MOST_ITEMS} items, got ${count}`);
  write_head(tag, count);
  for (let index = 0; index < count; index += 1) write(items[index], nesting + 1);
}

function write_object(value: object, nesting: number): void {
  if (nesting > MOST_NESTING) throw new TypeError('an argument is nested too deeply, or contains itself');
  if (Array.isArray(value)) {
    write_items(Tag.list, value, nesting);
  } else if (STATE in value) {
    write_head(Tag.module, handle_of(value as Stateful));
  } else if (value instanceof PackedSequence) {
    write_items(Tag.packed, [...value], nesting);
  } else if (is_plain_object(value)) {
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    write_head(Tag.dict, entries.length);
    for (const [key, item] of entries) {
      write_text(Tag.string, key);
      write(item, nesting + 1);
    }
  } else {
    write_text(Tag.foreign, `an instance of ${shown(value)}`);
  }
}

export function write(value: unknown, nesting: number): void {
  if (value instanceof Handle) {
    write_head(Tag.tensor, use(value));
  } else if (typeof value === 'number') {
    const is_small = Object.is(value | 0, value);
    write_head(is_small ? Tag.whole : Tag.float, value);
    if (is_small) return;
    doubles[(request + cursor) >>> 1] = value;
    cursor += 2;
  } else if (typeof value === 'object') {
    if (value === null) write_head(Tag.none, 0);
    else write_object(value, nesting);
  } else if (value === undefined) {
    write_head(Tag.omitted, 0);
  } else if (typeof value === 'string') {
    write_text(Tag.string, value);
  } else if (typeof value === 'boolean') {
    write_head(Tag.bool, Number(value));
  } else if (typeof value === 'bigint') {
    write_bigint(value);
  } else {
    write_text(Tag.foreign, `a ${typeof value}`);
  }
}

export function write_module(handle: number): void {
  write_head(Tag.module, handle);
}

let reading = 0;

function read_items(count: number): unknown[] {
  const items = new Array<unknown>(count);
  for (let index = 0; index < count; index += 1) items[index] = read();
  return items;
}

function read_int(): number | bigint {
  const value = (BigInt(words[reading + 1]!) << 32n) | BigInt(words[reading]! >>> 0);
  reading += 2;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** Emscripten stops at a null, which a checkpoint's strings may hold. */
function decode(start: number, end: number): string {
  let text = '';
  for (let from = start, at = start; at <= end; at += 1) {
    if (at < end && bytes[at] !== 0) continue;
    text += (at > from ? core.UTF8ToString(from, at - from) : '') + (at < end ? '\0' : '');
    from = at + 1;
  }
  return text;
}

function read_text(length: number): string {
  const start = reading;
  reading += 2 * Math.ceil(length / 8);
  return decode(4 * start, 4 * start + length);
}

export const read_tensor = (handle: number): Tensor =>
  (resident_with(handle) as Tensor | undefined) ?? wrap_tensor(handle);

function read(): unknown {
  const tag = words[reading] as Tag;
  const payload = words[reading + 1]!;
  reading += 2;
  switch (tag) {
    case Tag.tensor:
      return read_tensor(payload);
    case Tag.list:
      return read_items(payload);
    case Tag.whole:
      return payload;
    case Tag.bool:
      return payload !== 0;
    case Tag.int:
      return read_int();
    case Tag.float:
      reading += 2;
      return doubles[(reading >>> 1) - 1];
    case Tag.string:
      return read_text(payload);
    case Tag.packed:
      return new PackedSequence(...(read_items(payload) as [Tensor, Tensor, Tensor | null, Tensor | null]));
    case Tag.dict:
      // This defines each key, so that `__proto__` stays an ordinary one.
      return Object.fromEntries(Array.from({ length: payload }, () => read_items(2) as [string, unknown]));
    case Tag.module:
      return wrapper_for(payload, read() as string);
    case Tag.none:
      return null;
    default:
      return undefined;
  }
}

/** Nothing that this runs may call into C++, which would overwrite the reply. */
export function read_reply(): unknown {
  reading = read_exchange(Exchange.reply) >>> 2;
  return read();
}
