// Starts the wasm instance.
import instantiate from '#emscripten';

import { answer_callback } from './call.js';
import { clone_module } from './clone.js';
import { check_response, fetch_checked, file_path, locate, node_files } from './fetching.js';
import { manual_seed } from './generated/torch.js';
import * as host from './generated/host.js';
import { read_lent_file, write_lent_bytes } from './lent_files.js';
import type { Module } from './module.js';
import { wrapper_with } from './module_state.js';
import { attach, type Core, refresh_views } from './runtime.js';
import { shown } from './shown.js';
import { can_use_threads, start_workers } from './threads.js';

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
const MOST_PAGES = 1 << 16;
const MOST_THREADS = 64;

let started = false;
let starting: Promise<void> | undefined;

/** Validates a function that uses `f32x4.relaxed_madd`. */
function has_relaxed_simd(): boolean {
  const header = [0, 97, 115, 109, 1, 0, 0, 0];
  const one_vector_function = [1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0];
  const its_code = [10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0, 253, 133, 2, 11];
  return WebAssembly.validate(new Uint8Array([...header, ...one_vector_function, ...its_code]));
}

function check_options(caller: string, options: InitOptions, names: string[]): void {
  const refuse = (message: string): never => {
    throw new TypeError(`${caller}: ${message}`);
  };
  if (typeof options !== 'object' || !options) refuse(`the options must be an object, got ${shown(options)}`);
  const unknown_name = Object.keys(options).find((name) => !names.includes(name));
  if (unknown_name !== undefined) refuse(`unknown argument '${unknown_name}'; the arguments are ${names.join(', ')}`);

  const { simd = 'plain', threads = 1, max_memory = Infinity } = options;
  if (!['plain', 'relaxed'].includes(simd)) refuse(`argument 'simd' must be 'relaxed' or 'plain', got ${shown(simd)}`);
  if (simd === 'relaxed' && !has_relaxed_simd()) refuse("argument 'simd' is 'relaxed', which this engine lacks");
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    refuse(`argument 'threads' must be a whole number from 1 to ${MOST_THREADS}, got ${shown(threads)}`);
  }
  if (typeof max_memory !== 'number' || !(max_memory >= 2 * INITIAL_PAGES * PAGE_BYTES)) {
    refuse(`argument 'max_memory' must be at least ${2 * INITIAL_PAGES * PAGE_BYTES} bytes, got ${shown(max_memory)}`);
  }
}

const most_pages = (max_memory = Infinity): number => Math.min(Math.floor(max_memory / PAGE_BYTES), MOST_PAGES);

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
  let core: Core;
  try {
    core = instantiate({ compiled, wasmMemory: memory, run_callback, read_lent_file, write_lent_bytes }) as Core;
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

async function compile_response(response: Response): Promise<WebAssembly.Module> {
  const can_stream = response.headers.get('content-type') === 'application/wasm';
  return can_stream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

async function compile(wasm: NonNullable<InitOptions['wasm']>): Promise<WebAssembly.Module> {
  if (wasm instanceof WebAssembly.Module) return wasm;
  if (ArrayBuffer.isView(wasm) || wasm instanceof ArrayBuffer) return WebAssembly.compile(wasm);
  const source = wasm;
  const is_response = typeof source === 'object' && 'arrayBuffer' in source;
  try {
    if (is_response) return await compile_response(check_response(source));
    const path = file_path(source);
    return await (path
      ? WebAssembly.compile(node_files()!.readFileSync(path))
      : compile_response(await fetch_checked(source)));
  } catch (cause) {
    if (!(cause instanceof WebAssembly.CompileError)) throw cause;
    const where = is_response ? source.url : String(source);
    throw new Error(
      `init: ${where} is not a wasm file that this engine can run; does the server send a page instead?`,
      { cause },
    );
  }
}

/** Written out in full, so that bundlers see every file. */
function packaged_wasm(simd: RuntimeInfo['simd'], has_threads: boolean): URL {
  if (has_threads) {
    return simd === 'relaxed'
      ? new URL('./torchlet-relaxed-threads.wasm', import.meta.url)
      : new URL('./torchlet-plain-threads.wasm', import.meta.url);
  }
  return simd === 'relaxed'
    ? new URL('./torchlet-relaxed.wasm', import.meta.url)
    : new URL('./torchlet-plain.wasm', import.meta.url);
}

/** The given wasm file, or else the one that suits this engine. */
export const download_wasm = ({ wasm, simd }: InitOptions, has_threads = false): Promise<WebAssembly.Module> =>
  compile(wasm ?? locate(packaged_wasm(simd ?? (has_relaxed_simd() ? 'relaxed' : 'plain'), has_threads)));

async function download_and_start(options: InitOptions): Promise<void> {
  const { threads = 1, max_memory } = options;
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
  check_options('init', options, ['wasm', 'simd', 'threads', 'max_memory']);
  if (!started) starting ??= download_and_start(options).finally(() => (starting = undefined));
  return starting;
}

/** Starts at once from a wasm file that is already at hand, as an AudioWorklet must. */
export function init_sync(options: InitSyncOptions): void {
  check_options('init_sync', options, ['wasm', 'max_memory']);
  if (started) return;
  const { wasm, max_memory } = options;
  start(wasm instanceof WebAssembly.Module ? wasm : new WebAssembly.Module(wasm), most_pages(max_memory));
}

/** Which build is running, and on how many threads. */
export function runtime(): RuntimeInfo {
  refresh_views();
  return { simd: host._has_relaxed_simd() ? 'relaxed' : 'plain', threads: host._count_threads() };
}
