// What a page downloads, and the most that it may.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { gzipSync } from 'node:zlib';

import { DIST } from '../run.js';

export const BUDGET_BYTES = 400_000;

/** @param {Uint8Array} bytes */
export const gzipped_bytes = (bytes) => gzipSync(bytes, { level: 9 }).length;

/** The gzipped size of each file in the built package that a page can load, and the total with each wasm file. */
export function measure_download() {
  const paths = readdirSync(DIST, { recursive: true, encoding: 'utf8' }).filter(
    (path) => !path.startsWith(`cli${sep}`),
  );
  /** @param {RegExp} pattern */
  const measure = (pattern) =>
    paths
      .filter((path) => pattern.test(path))
      .map((path) => ({ path, bytes: gzipped_bytes(readFileSync(join(DIST, path))) }));

  const scripts = measure(/\.[cm]?js$/);
  const script_bytes = scripts.reduce((sum, { bytes }) => sum + bytes, 0);
  return { scripts, wasm_files: measure(/\.wasm$/).map((file) => ({ ...file, total: file.bytes + script_bytes })) };
}
