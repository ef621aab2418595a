// Keeps bytes from wasm memory where the garbage collector can free them.
//
// Most are never wanted again. An ArrayBuffer for them is fresh memory from the system, and its page faults cost more
// than a simple op. An object on the engine's own heap reuses the young generation, and costs far less. But a
// full heap ends the process, so that way is taken only where the engine tells how full it is.
import { HEAP_COPY, HEAP_COPY_SHARED } from './generated/heap_copy.js';
import { node_module } from './node.js';
import { bytes, memory } from './runtime.js';

declare const opaque: unique symbol;
interface HeapCopy {
  [opaque]: never;
}
export type Stash = Uint8Array | HeapCopy;

/** The exports of `heap_copy.wat`. */
interface HeapCopier {
  copy_out(address: number, vectors: number): HeapCopy;
  copy_back(copy: HeapCopy, address: number): void;
}

/** A stash may take, and put back, whole vectors: up to 15 bytes more than it was asked to. */
export const VECTOR_BYTES = 16;

// A larger copy would outlive the young generation.
const LARGEST_ON_HEAP = 8 << 20;
const BYTES_BEFORE_FIRST_CHECK = 1 << 18;
const BYTES_BETWEEN_CHECKS = 16 << 20;
// The engine's limit includes the young generation, which lasting objects cannot use.
const YOUNG_GENERATION_BYTES = 256 << 20;
const MOST_HEAP_SHARE = 1 / 4;

let copier: HeapCopier | null | undefined;
let has_room = false;
let bytes_until_check = BYTES_BEFORE_FIRST_CHECK;

function heap_has_room(): boolean {
  const in_node = node_module('node:v8')?.getHeapStatistics();
  const in_page = (globalThis.performance as { memory?: Record<string, number> } | undefined)?.memory;
  const used = in_node?.used_heap_size ?? in_page?.usedJSHeapSize ?? Infinity;
  const limit = in_node?.heap_size_limit ?? in_page?.jsHeapSizeLimit ?? 0;
  return used < (limit - YOUNG_GENERATION_BYTES) * MOST_HEAP_SHARE;
}

function start_copier(): HeapCopier | null {
  const code = Uint8Array.from(bytes.buffer instanceof ArrayBuffer ? HEAP_COPY : HEAP_COPY_SHARED);
  if (!WebAssembly.validate(code)) return null;
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(code), { torchlet: { memory: memory! } });
  return exports as unknown as HeapCopier;
}

function check_heap(): void {
  bytes_until_check = BYTES_BETWEEN_CHECKS;
  if (copier === undefined) copier = start_copier();
  has_room = copier !== null && heap_has_room();
}

// An ArrayBuffer for each small tensor would cost more than the op that made it. So stashes of a similar size share
// one, and one that lives on holds at most a few times its own size.
const LARGEST_IN_SLAB = 8192;
const SMALLEST_IN_SLAB = 128;
const STASHES_PER_SLAB = 16;
const slabs = Array.from({ length: 14 }, () => ({ buffer: new ArrayBuffer(0), used: 0, source: new Uint8Array(0) }));

function stash_in_slab(address: number, size: number): Uint8Array {
  const size_class = 32 - Math.clz32(Math.max(size, SMALLEST_IN_SLAB) - 1);
  const slab = slabs[size_class]!;
  if (slab.used + size > slab.buffer.byteLength) {
    slab.buffer = new ArrayBuffer(STASHES_PER_SLAB << size_class);
    slab.used = 0;
  }

  // Most come from one place, so a view of it serves until memory grows.
  if (slab.source.length !== size || slab.source.byteOffset !== address) {
    slab.source = bytes.subarray(address, address + size);
  }
  const copy = new Uint8Array(slab.buffer, slab.used, size);
  copy.set(slab.source);
  slab.used += size;
  return copy;
}

export function stash(address: number, size: number): Stash {
  bytes_until_check -= size;
  if (bytes_until_check < 0) check_heap();
  if (has_room && size > 0 && size <= LARGEST_ON_HEAP) return copier!.copy_out(address, Math.ceil(size / VECTOR_BYTES));
  return size <= LARGEST_IN_SLAB ? stash_in_slab(address, size) : bytes.slice(address, address + size);
}

export function unstash(copy: Stash, address: number): void {
  if (ArrayBuffer.isView(copy)) bytes.set(copy, address);
  else copier!.copy_back(copy, address);
}
