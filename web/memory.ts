import * as host from './generated/host.js';
import { settle } from './residency.js';
import { bytes, check_started, live_bytes, max_bytes } from './runtime.js';

/** What `memory` reports. Sizes are in bytes. */
export interface MemoryInfo {
  /** Tensors in wasm memory, parameters included. One that has moved to JavaScript's memory is not counted. */
  tensors: number;
  /** The size of their storages. */
  bytes: number;
  /** The size of wasm memory, which never shrinks. */
  heap_bytes: number;
  /** The most that it may grow to. */
  max_bytes: number;
}

/** What is in wasm memory now. */
export function memory(): MemoryInfo {
  check_started();
  settle();
  return { tensors: host._count_tensors(), bytes: live_bytes(), heap_bytes: bytes.length, max_bytes };
}
