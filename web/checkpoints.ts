// Loading and saving. C++ parses; this gets it the bytes.
import * as host from './generated/host.js';
import { file_of, lend_bytes, lend_files, type OpenFile } from './lent_files.js';
import type { Module } from './module.js';
import { refresh_views } from './runtime.js';
import { sync } from './slots.js';
import {
  as_bytes,
  beside,
  type Bytes,
  class_of,
  location_of,
  open_source,
  type Progress,
  type Source,
} from './sources.js';
import type { Tensor } from './tensor.js';
import { is_plain_object } from './wire.js';

/** How to follow or stop the reading of a file. */
export interface LoadOptions {
  /** Called as bytes arrive. `total` is null while it is unknown, and equals `loaded` in the last call. */
  on_progress?: Progress;
  /** Aborting rejects with the signal's reason, and nothing is loaded. */
  signal?: AbortSignal;
}

/** How a checkpoint's keys are matched to a module's. */
export interface StateDictOptions {
  /** Whether a missing or unexpected key is an error, as it is by default. A wrong shape always is. */
  strict?: boolean;
  /** A dotted path through nested dicts and key prefixes, such as `'ema.module.'`. By default, the one that fits. */
  prefix?: string | null;
}

/** The keys that did not match in a load, which only `strict: false` lets pass. */
export interface IncompatibleKeys {
  /** In the module, and not in the checkpoint. */
  missing_keys: string[];
  /** In the checkpoint, and not in the module. */
  unexpected_keys: string[];
}

type Requirements = Record<string, [description: string, accepts: (value: unknown) => boolean]>;

const LOAD_OPTIONS: Requirements = {
  on_progress: ['a function', (value) => typeof value === 'function'],
  signal: ['an AbortSignal', (value) => typeof value === 'object' && 'aborted' in value!],
};
const MODULE_LOAD_OPTIONS: Requirements = {
  strict: ['a boolean', (value) => typeof value === 'boolean'],
  prefix: ['a string', (value) => typeof value === 'string'],
  ...LOAD_OPTIONS,
};

/** C++ would find most of these mistakes too, but only after the download. */
function check_options(options: unknown, requirements: Requirements): void {
  if (!is_plain_object(options)) throw new TypeError(`load: the options must be an object, got ${class_of(options)}`);
  const names = Object.keys(requirements);
  for (const [name, value] of Object.entries(options)) {
    if (!names.includes(name))
      throw new TypeError(`load: unknown argument '${name}'; the arguments are ${names.join(', ')}`);
    const [description, accepts] = requirements[name]!;
    if (value === undefined || (value === null && name !== 'strict') || accepts(value)) continue;
    throw new TypeError(`load: argument '${name}' must be ${description}, got ${class_of(value)}`);
  }
}

const sum = (counts: number[]): number => counts.reduce((so_far, count) => so_far + count, 0);

/**
 * Opens the sources together and adds them to `opened`. It reports their bytes as one count with those of the files
 * that are there already, short of the last byte.
 */
async function open_all(
  sources: Source[],
  opened: OpenFile[],
  on_progress: Progress | undefined,
  controller: AbortController,
): Promise<void> {
  const first = opened.length;
  const loaded = [...opened.map((file) => file.size), ...sources.map(() => 0)];
  const totals = loaded.map((size, position) => (position < first ? size : NaN));

  const open_one = async (source: Source, position: number): Promise<void> => {
    const report: Progress = (own_loaded, own_total) => {
      loaded[position] = own_loaded;
      totals[position] = own_total ?? NaN;
      const [all_loaded, total] = [sum(loaded), sum(totals)];
      if (all_loaded !== total) on_progress?.(all_loaded, Number.isNaN(total) ? null : total);
    };
    const file = await open_source(source, report, controller.signal);
    opened[position] = file;
    report(file.size, file.size);
  };
  // The first failure stops the rest, and each has ended before anything is closed.
  const stop = (error: unknown): void => {
    controller.abort(error);
  };
  await Promise.all(sources.map((source, index) => open_one(source, first + index).catch(stop)));
  controller.signal.throwIfAborted();
}

/** Lets `open` open sources, and gives all their files to `use` before it closes them. */
async function with_opened<Result>(
  { on_progress, signal }: LoadOptions,
  open: (add: (sources: Source[]) => Promise<void>, files: OpenFile[]) => Promise<void>,
  use: (files: OpenFile[]) => Result,
): Promise<Result> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => {
    controller.abort(signal!.reason);
  };
  signal?.addEventListener('abort', abort);

  const files: OpenFile[] = [];
  try {
    await open((sources) => open_all(sources, files, on_progress, controller), files);
    const size = sum(files.map((file) => file.size));
    on_progress?.(size, size);
    signal?.throwIfAborted();
    return use(files);
  } finally {
    signal?.removeEventListener('abort', abort);
    for (const file of Object.values(files)) file.close?.();
  }
}

/** Opens a source, and its shards if it is an index, and lends them to `read`. */
function with_files<Result>(source: Source, options: LoadOptions, read: Reader<Result>): Promise<Result> {
  refresh_views();
  const location = location_of(source);
  const subject = location === undefined ? 'load' : `load: ${location}`;
  return with_opened(
    options,
    async (add, files) => {
      await add([source]);
      if (location === undefined) return;
      const names = lend_files(files, (sizes) => host._shard_names(subject, sizes));
      await add(names.map((name) => beside(location, name)));
    },
    (files) => lend_files(files, (sizes) => read(subject, sizes)),
  );
}

/** The sources' bytes, each in a buffer of its own. This needs no wasm. */
export async function read_whole(sources: Source[], options: LoadOptions): Promise<Uint8Array[]> {
  check_options(options, LOAD_OPTIONS);
  const copy_of = (file: OpenFile): Uint8Array => {
    const contents = new Uint8Array(file.size);
    file.read(0, contents);
    return contents;
  };
  return with_opened(
    options,
    (add) => add(sources),
    (files) => files.map(copy_of),
  );
}

/** A host function that reads the lent files. */
type Reader<Result> = (subject: string, sizes: number[]) => Result;

export async function read_source<Result>(source: Source, options: LoadOptions, read: Reader<Result>): Promise<Result> {
  check_options(options, LOAD_OPTIONS);
  return with_files(source, options, read);
}

export function read_bytes<Result>(bytes: Bytes, read: Reader<Result>): Result {
  const contents = as_bytes(bytes);
  if (!contents) {
    throw new TypeError(`load_sync: argument 'bytes' must be an ArrayBuffer or a view of one, got ${class_of(bytes)}`);
  }
  return lend_files([file_of(contents)], (sizes) => read('load_sync', sizes));
}

/**
 * Reads what `torch.save`, TorchScript, safetensors or NumPy saved, as plain objects, arrays, numbers, strings and
 * tensors. A saved module gives its flat state dict. Nothing in the file is executed.
 */
export async function load<Checkpoint = Record<string, Tensor>>(
  source: Source,
  options: LoadOptions = {},
): Promise<Checkpoint> {
  return (await read_source(source, options, host._load)) as Checkpoint;
}

/** `load` for bytes that are at hand, as in an AudioWorklet. */
export function load_sync<Checkpoint = Record<string, Tensor>>(bytes: Bytes): Checkpoint {
  return read_bytes(bytes, host._load) as Checkpoint;
}

/** A flat dict of tensors as a safetensors file. */
export function save(obj: Readonly<Record<string, Tensor>>): Uint8Array<ArrayBuffer>;
export function save(obj: Readonly<Record<string, Tensor>>, ...extra: unknown[]): Uint8Array<ArrayBuffer> {
  if (extra.length > 0) throw new TypeError('save: takes only the dict, and returns bytes for you to write');
  // Getters are read once, so that both calls see the same tensors.
  const tensors = is_plain_object(obj) ? { ...obj } : obj;
  const contents = new Uint8Array(host.save(tensors, false));
  lend_bytes(contents, () => host.save(tensors, true));
  return contents;
}

export async function load_module(
  module: Module,
  source: Source,
  options: LoadOptions & StateDictOptions,
): Promise<IncompatibleKeys> {
  check_options(options, MODULE_LOAD_OPTIONS);
  const { strict = true, prefix = null } = options;
  const keys = await with_files(source, options, (subject, sizes) =>
    host._load_module(subject, sizes, sync(module), strict, prefix),
  );
  return keys as unknown as IncompatibleKeys;
}

export function save_module(module: Module): Uint8Array<ArrayBuffer> {
  const state = host.state_dict(sync(module)) as Record<string, Tensor>;
  try {
    return save(state);
  } finally {
    for (const tensor of Object.values(state)) tensor.dispose();
  }
}
