// Reads a URL or, in Node, a path. Nothing here runs at import, since an AudioWorklet has none of it.
import type * as FileSystem from 'node:fs';

import { node_module } from './node.js';

/** Not `node:fs/promises`, whose loading would add a tenth to the time to a first result. */
export const node_files = (): typeof FileSystem | undefined => node_module('node:fs');

/** What to give Node's file system, if `location` is a file. */
export function file_path(location: string | URL): string | URL | undefined {
  if (!node_files()) return undefined;
  const text = String(location);
  if (text.startsWith('file:')) return new URL(text);
  return /^(https?|data|blob):/i.test(text) ? undefined : text;
}

/** Where one of the package's files is, given the URL that a bundler has left for it. */
export function locate(url: URL): string {
  // To a server, Next.js's webpack gives the path by which browsers fetch its copy, with a hash before the extension.
  const modules = node_module('node:module');
  if (modules && url.protocol === '') {
    const script = modules.createRequire(`${process.cwd()}/`).resolve('torchlet');
    return script.replace(/index\.js$/, url.pathname.replace(/.*\/([\w-]+)\.\w+/, '$1'));
  }
  // Before version 8, Vite's dev server moves the JavaScript to its cache and leaves the other files behind.
  return String(url).replace('/.vite/deps/', '/torchlet/dist/');
}

/** Throws an error that names the URL, unless the response is a success. */
export function check_response(response: Response, url: string = response.url): Response {
  if (response.ok) return response;
  throw new Error(`could not fetch ${url}: HTTP ${response.status} ${response.statusText}`.trim());
}

export async function fetch_checked(url: string | URL, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((cause: unknown) => {
    throw signal?.aborted ? cause : new Error(`could not fetch ${String(url)}: ${String(cause)}`, { cause });
  });
  return check_response(response, String(url));
}
