// Starts the wasm instance.
import instantiate from '#emscripten';

import { answer_callback } from './call.js';
import { clone_module } from './clone.js';
import { on_disposed } from './disposal.js';
import { manual_seed } from './generated/torch.js';
import * as host from './generated/host.js';
import { read_lent_file, write_lent_bytes } from './lent_files.js';
import type { Module } from './module.js';
import { wrapper_with } from './module_state.js';
import { ANY, check_argument, type Kind, one_of, read_options, type Signature } from './named_arguments.js';
import { attach, check_started, type Core } from './runtime.js';
import { can_use_threads, start_workers } from './threads.js';
import { download_wasm, has_relaxed_simd } from './wasm_file.js';

/** What `init_sync` starts from. */
export interface InitSyncOptions {
  /** One of the package's wasm files, compiled or as bytes. */
  wasm: WebAssembly.Module | BufferSource;
  /** The most bytes that wasm memory may grow to. By default, WebAssembly's 4 GB. */
  max_memory?: number;
}

/** How `init` starts. The defaults suit most pages. */
export interface InitOptions {
  /** The wasm file, if it is not beside the package's JavaScript. */
  wasm?: InitSyncOptions['wasm'] | string | URL | Response;
  /** By default, relaxed SIMD where the engine has it. */
  simd?: 'relaxed' | 'plain';
  /** How many threads share large ops, the caller's included. A page gets one unless it is cross-origin isolated. */
  threads?: number;
  /** The most bytes that wasm memory may grow to. By default, WebAssembly's 4 GB. */
  max_memory?: number;
}

/** What `runtime` tells of the running build. */
export interface RuntimeInfo {
  /** The kind of SIMD that the wasm file uses. */
  simd: 'relaxed' | 'plain';
  /** How many threads share large ops, the caller's included. */
  threads: number;
}

const PAGE_BYTES = 1 << 16;
const INITIAL_PAGES = 32; // As `bindings/CMakeLists.txt` links it.
const LEAST_BYTES = 2 * INITIAL_PAGES * PAGE_BYTES;
const MOST_PAGES = 1 << 16;
const MOST_THREADS = 64;

const THREADS: Kind = [
  `a whole number from 1 to ${MOST_THREADS}`,
  (count) => Number.isInteger(count) && (count as number) >= 1 && (count as number) <= MOST_THREADS,
];
const MEMORY: Kind = [`at least ${LEAST_BYTES} bytes`, (size) => typeof size === 'number' && size >= LEAST_BYTES];
const INIT_SYNC_OPTIONS: Signature<InitSyncOptions> = { wasm: [ANY, null], max_memory: [MEMORY, Infinity] };
const INIT_OPTIONS: Signature<InitOptions> = {
  wasm: [ANY, null],
  simd: [one_of('relaxed', 'plain'), null],
  threads: [THREADS, 1],
  max_memory: [MEMORY, Infinity],
};

let started = false;
let starting: Promise<void> | undefined;

const most_pages = (max_memory: number): number => Math.min(Math.floor(max_memory / PAGE_BYTES), MOST_PAGES);

const new_memory = (maximum: number, shared = false): WebAssembly.Memory =>
  new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum, shared });

/** Gives false if another call got there first. */
function start(compiled: WebAssembly.Module, maximum: number, memory = new_memory(maximum)): boolean {
  if (started) return false;
  // C++ asks for a module's `forward` by its handle, and for its clone by the negative of that.
  const run_callback = (handle: number): number =>
    answer_callback((...args) => {
      const module = wrapper_with(Math.abs(handle)) as Module;
      return handle < 0 ? clone_module(module) : module.forward(...args);
    });
  const imports = { run_callback, on_disposed, read_lent_file, write_lent_bytes };
  let core: Core;
  try {
    core = instantiate({ compiled, wasmMemory: memory, ...imports }) as Core;
  } catch (cause) {
    throw new Error("init: the wasm file is not this version of Torchlet's, or is one for threads", { cause });
  }

  attach(core, memory, maximum * PAGE_BYTES);
  started = true;
  // Before version 13, V8 issues all of a loop's loads ahead of its arithmetic, so each needs a register.
  if (parseInt((globalThis as Partial<typeof globalThis>).process?.versions?.v8 ?? '') < 13) host._spare_registers();
  manual_seed(Math.floor(Math.random() * 2 ** 53));
  return true;
}

async function download_and_start(options: Required<InitOptions>): Promise<void> {
  const { threads, max_memory } = options;
  const has_threads = threads > 1 && can_use_threads();
  const compiled = await download_wasm(options, has_threads);

  const maximum = most_pages(max_memory);
  const memory = new_memory(maximum, has_threads);
  const start_own_instance = (): boolean => start(compiled, maximum, memory);
  if (has_threads) await start_workers(threads - 1, compiled, memory, start_own_instance);
  else start_own_instance();
}

/** Downloads and starts the one wasm file that suits this engine. A second call is harmless. */
export async function init(options: InitOptions = {}): Promise<void> {
  const settings = read_options<InitOptions>('init', INIT_OPTIONS, options);
  if (settings.simd === 'relaxed' && !has_relaxed_simd()) {
    throw new TypeError("init: argument 'simd' is 'relaxed', which this engine lacks");
  }
  if (!started) starting ??= download_and_start(settings).finally(() => (starting = undefined));
  return starting;
}

/** Starts at once from a wasm file that is already at hand, as an AudioWorklet must. */
export function init_sync(options: InitSyncOptions): void {
  const { wasm, max_memory } = read_options<InitSyncOptions>('init_sync', INIT_SYNC_OPTIONS, options);
  if (started) return;
  check_argument('init_sync', 'wasm', ANY, (options as Partial<InitSyncOptions> | undefined)?.wasm);
  start(wasm instanceof WebAssembly.Module ? wasm : new WebAssembly.Module(wasm), most_pages(max_memory));
}

/** Which build is running, and on how many threads. */
export function runtime(): RuntimeInfo {
  check_started();
  return { simd: host._has_relaxed_simd() ? 'relaxed' : 'plain', threads: host._count_threads() };
}
