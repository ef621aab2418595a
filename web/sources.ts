// Opens whatever a file can be given as. Nothing here runs at import, since an AudioWorklet has none of it.
import { check_response, fetch_checked, file_path, node_files } from './fetching.js';
import { file_of, type OpenFile } from './lent_files.js';
import { class_of, shown } from './values.js';

export type Bytes = ArrayBufferLike | ArrayBufferView;

/** A URL, a path in Node, a `Response`, a `Blob` or bytes. */
export type Source = string | URL | Response | Blob | Bytes;

/** Is told how many bytes have arrived, and how many there will be, or null while that is unknown. */
export type Progress = (loaded: number, total: number | null) => void;

// A header may claim any length, so beyond this the buffer grows only as bytes arrive.
const MOST_BYTES_ON_TRUST = 2 ** 30;

/** A view of the same bytes, if `source` is bytes. */
export function as_bytes(source: unknown): Uint8Array | undefined {
  const is_view = ArrayBuffer.isView(source);
  if (!is_view && !class_of(source).endsWith('ArrayBuffer')) return undefined;
  const buffer = is_view ? source.buffer : (source as ArrayBuffer);
  if (buffer.byteLength === 0) return new Uint8Array(0); // One that was transferred cannot be viewed.
  return is_view ? new Uint8Array(buffer, source.byteOffset, source.byteLength) : new Uint8Array(buffer);
}

const is_location = (source: unknown): source is string | URL =>
  typeof source === 'string' || class_of(source) === 'URL';
const has = (source: unknown, name: string): boolean => typeof source === 'object' && source !== null && name in source;
const is_response = (source: unknown): source is Response => has(source, 'bodyUsed') && has(source, 'status');
const is_blob = (source: unknown): source is Blob => has(source, 'stream') && has(source, 'size');

/** Where the source is, unless it is only bytes. */
export function location_of(source: Source): string | undefined {
  const location = is_location(source) ? String(source) : is_response(source) ? source.url : '';
  return location === '' || /^(data|blob):/i.test(location) ? undefined : location;
}

/** The location of the file `name` in the same folder. */
export function beside(location: string, name: string): string {
  if (typeof file_path(location) === 'string') return location.replace(/[^/\\]*$/, () => name);
  return location.replace(/[^/?#]*([?#].*)?$/, () => name.split('/').map(encodeURIComponent).join('/'));
}

async function read_stream(
  stream: ReadableStream<Uint8Array>,
  { total, where }: { total: number | null; where: string },
  report: Progress,
  signal: AbortSignal,
): Promise<OpenFile> {
  const reader = stream.getReader();
  const cancel = (): void => void reader.cancel().catch(() => undefined);
  signal.addEventListener('abort', cancel);

  let contents = new Uint8Array(Math.min(total ?? 0, MOST_BYTES_ON_TRUST));
  let loaded = 0;
  try {
    for (;;) {
      // A length that is passed was that of compressed bytes, whose encoding another origin may hide.
      if (total !== null && loaded > total) total = null;
      report(loaded, total);
      signal.throwIfAborted();
      const { done, value } = await reader.read().catch((cause: unknown) => {
        signal.throwIfAborted();
        throw new Error(`could not read ${where}: it is incomplete, having broken off after ${loaded} bytes`, {
          cause,
        });
      });
      signal.throwIfAborted();
      if (done) return file_of(contents.subarray(0, loaded));

      if (loaded + value.length > contents.length) {
        const larger = new Uint8Array(Math.max(loaded + value.length, total ?? 2 * loaded));
        larger.set(contents.subarray(0, loaded));
        contents = larger;
      }
      contents.set(value, loaded);
      loaded += value.length;
    }
  } finally {
    signal.removeEventListener('abort', cancel);
    cancel();
  }
}

async function read_response(response: Response, report: Progress, signal: AbortSignal): Promise<OpenFile> {
  if (response.bodyUsed) throw new TypeError("load: the Response's body has already been read");
  if (!response.body) return file_of(new Uint8Array(0));
  const length = Number(response.headers.get('content-length'));
  const is_encoded = (response.headers.get('content-encoding') ?? 'identity') !== 'identity';
  const total = Number.isSafeInteger(length) && length > 0 && !is_encoded ? length : null;
  return read_stream(response.body, { total, where: response.url || 'the response' }, report, signal);
}

/** Ranges go from the disk straight into wasm memory, and those that are not needed are never read. */
const file_on_disk = (descriptor: number, size: number): OpenFile => ({
  size,
  read(offset, destination): void {
    for (let done = 0; done < destination.length;) {
      const count = node_files()!.readSync(descriptor, destination, done, destination.length - done, offset + done);
      if (count === 0) throw new RangeError('the file has shrunk');
      done += count;
    }
  },
  close(): void {
    node_files()!.closeSync(descriptor);
  },
});

async function open_path(path: string | URL): Promise<OpenFile> {
  const files = node_files()!;
  const facts = files.statSync(path);
  if (facts.isDirectory())
    throw new Error(`load: ${String(path)} is a folder: give the weights file, or the index, in it`);
  // A pipe can be read only once, in order.
  return facts.isFile()
    ? file_on_disk(files.openSync(path, 'r'), facts.size)
    : file_of(await files.promises.readFile(path));
}

/** `report` hears of a stream's bytes as they arrive. */
export async function open_source(source: Source, report: Progress, signal: AbortSignal): Promise<OpenFile> {
  signal.throwIfAborted();
  const bytes = as_bytes(source);
  if (bytes) return file_of(bytes);
  if (is_response(source)) return read_response(check_response(source), report, signal);
  if (is_blob(source)) return read_stream(source.stream(), { total: source.size, where: 'the Blob' }, report, signal);
  if (!is_location(source)) {
    throw new TypeError(
      `load: argument 'source' must be a URL, a path, a Response, a Blob or bytes, got ${shown(source)}`,
    );
  }
  const path = file_path(source);
  return path === undefined ? read_response(await fetch_checked(source, signal), report, signal) : open_path(path);
}
