// Reads a source, and any shards that it lists, with progress and a way to stop, and lends the files to C++.
import * as host from './generated/host.js';
import { file_of, lend_files, type OpenFile } from './lent_files.js';
import { FUNCTION, read_options, type Signature } from './named_arguments.js';
import { check_started } from './runtime.js';
import { as_bytes, beside, type Bytes, location_of, open_source, type Progress, type Source } from './sources.js';
import { shown } from './values.js';

/** How to follow or stop the reading of a file. */
export interface LoadOptions {
  /** Called as bytes arrive. `total` is null while it is unknown, and equals `loaded` in the last call. */
  on_progress?: Progress;
  /** Aborting rejects with the signal's reason, and nothing is loaded. */
  signal?: AbortSignal;
}

export const LOAD_OPTIONS: Signature<LoadOptions> = {
  on_progress: [FUNCTION, null],
  signal: [['an AbortSignal', (value) => typeof value === 'object' && 'aborted' in value!], null],
};

/** A host function that reads the lent files. */
type Reader<Result> = (subject: string, sizes: number[]) => Result;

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
  options: LoadOptions,
  open: (add: (sources: Source[]) => Promise<void>, files: OpenFile[]) => Promise<void>,
  use: (files: OpenFile[]) => Result,
): Promise<Result> {
  const { on_progress, signal } = read_options<LoadOptions>('load', LOAD_OPTIONS, options);
  signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => {
    controller.abort(signal.reason);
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
export async function read_source<Result>(source: Source, options: LoadOptions, read: Reader<Result>): Promise<Result> {
  check_started();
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

/** `read_source` for bytes that are at hand. */
export function read_bytes<Result>(bytes: Bytes, read: Reader<Result>): Result {
  const contents = as_bytes(bytes);
  if (!contents) {
    throw new TypeError(`load_sync: argument 'bytes' must be an ArrayBuffer or a view of one, got ${shown(bytes)}`);
  }
  return lend_files([file_of(contents)], (sizes) => read('load_sync', sizes));
}
