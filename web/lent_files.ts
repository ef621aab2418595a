// The files that C++ may read, or the bytes that it may write, during one call. `bindings/files.cpp` is the other end.
import { bytes } from './runtime.js';

/** A file whose bytes can be had at once. */
export interface OpenFile {
  size: number;
  /** Fills `destination` from `offset` on, or throws. */
  read(offset: number, destination: Uint8Array): void;
  close?(): void;
}

let lent_files: readonly OpenFile[] = [];
let lent_bytes: Uint8Array | undefined;

export const file_of = (contents: Uint8Array): OpenFile => ({
  size: contents.length,
  read(offset, destination): void {
    if (offset + destination.length > contents.length) throw new RangeError('the buffer has shrunk');
    destination.set(contents.subarray(offset, offset + destination.length));
  },
});

/** Runs `call`, which passes the files' sizes to C++. */
export function lend_files<Result>(files: readonly OpenFile[], call: (sizes: number[]) => Result): Result {
  lent_files = files;
  try {
    return call(files.map((file) => file.size));
  } finally {
    lent_files = [];
  }
}

export function lend_bytes(destination: Uint8Array, call: () => void): void {
  lent_bytes = destination;
  try {
    call();
  } finally {
    lent_bytes = undefined;
  }
}

/** Says whether it could, since an exception must not pass through C++. */
export function read_lent_file(file: number, offset: number, address: number, count: number): boolean {
  try {
    lent_files[file]!.read(offset, bytes.subarray(address, address + count));
    return true;
  } catch {
    return false;
  }
}

export function write_lent_bytes(offset: number, address: number, count: number): void {
  lent_bytes!.set(bytes.subarray(address, address + count), offset);
}
