// Opens a blank page in Chromium that can import the built package, for benchmarks and tests.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

import { find_chromium } from './engines.js';
import { ROOT } from './run.js';

/** @type {Record<string, string>} */
const TYPES = { '.js': 'text/javascript', '.mjs': 'text/javascript', '.wasm': 'application/wasm' };
const IMPORTS = { torchlet: '/dist/index.js', 'torchlet/audio': '/dist/audio/index.js' };
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;

export const ISOLATION = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/**
 * @param {Record<string, string>} folders What to serve under each first part of a path, besides `dist`.
 * @param {Record<string, string>} [headers] Sent with every response.
 * @param {string[]} [args] Chromium's own.
 */
export async function open_page(folders, headers = {}, args = []) {
  const served = new Map(Object.entries({ ...folders, dist: join(ROOT, 'dist') }));
  const server = createServer((request, response) => {
    const [, first, ...rest] = new URL(request.url ?? '', 'http://localhost').pathname.split('/');
    response.setHeaders(new Map(Object.entries(headers)));
    const folder = served.get(first);
    if (folder === undefined) return void response.setHeader('content-type', 'text/html').end(PAGE);
    const path = join(folder, ...rest);
    readFile(path).then(
      (bytes) => response.setHeader('content-type', TYPES[extname(path)] ?? 'application/octet-stream').end(bytes),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const { chromium } = await import('playwright');
  const browser = await chromium.launch({ executablePath: find_chromium(), args });
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`);
  const close = async () => {
    await browser.close();
    server.close();
  };
  return { page, version: browser.version().split('.')[0], close };
}
