// Runs other programs, without holding up a server in this process.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

/** What a program prints. If it fails, the error has all that it printed. */
export async function output_of(folder, program, args, env = process.env) {
  try {
    return (await promisify(execFile)(program, args, { cwd: folder, env, maxBuffer: Infinity })).stdout;
  } catch (cause) {
    throw new Error(`${cause.message}\n${cause.stdout}`, { cause });
  }
}

/** @param files Contents by path. */
export function write_files(folder, files) {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
}
