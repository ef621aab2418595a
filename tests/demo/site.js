// Serves the demo and opens it in Chromium, which can reach nothing else.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { chromium } from 'playwright';
import { build, createServer, preview } from 'vite';
import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest';

import { find_chromium } from '../../scripts/engines.js';
import { ANY_LOCAL_PORT, STRICT_POLICY } from '../support/site.js';

export const has_no_browser = !find_chromium();
export const WEIGHTS_HOST = 'https://raw.githubusercontent.com';

const PATIENCE = 60_000;
const SETTINGS = { root: 'demo', logLevel: 'error' };

/** Tries until it holds, for as long as a busy machine may need. */
export const eventually = (read) => expect.poll(read, { timeout: PATIENCE, interval: 100 });

/** The static build, under a sub-path that it was not told of, and a strict policy for scripts. */
async function serve_build(scratch) {
  const settings = { ...SETTINGS, build: { outDir: join(scratch, 'site') } };
  await build(settings);
  return preview({ ...settings, base: '/some/sub-path/', preview: { ...ANY_LOCAL_PORT, headers: STRICT_POLICY } });
}

async function serve_source(scratch, models) {
  vi.stubEnv('TORCHLET_MODELS', models);
  const server = await createServer({
    ...SETTINGS,
    cacheDir: join(scratch, 'cache'),
    server: { ...ANY_LOCAL_PORT, watch: null },
  });
  vi.unstubAllEnvs();
  return server.listen();
}

/**
 * Sets up a site for the suite that calls it. A test fails if its page throws.
 * `models` gives a folder of weights, and picks the development server. `microphone` gives a WAV file's bytes.
 */
export function use_site({ models, microphone } = {}) {
  let scratch, server, browser;
  const errors = [];

  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), 'torchlet-demo-'));
    server = await (models ? serve_source(scratch, await models(scratch)) : serve_build(scratch));

    const args = [`--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${ANY_LOCAL_PORT.host}`];
    if (microphone) {
      const path = join(scratch, 'microphone.wav');
      writeFileSync(path, microphone());
      args.push('--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${path}`);
    }
    browser = await chromium.launch({ executablePath: find_chromium(), args });
  });

  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(errors.splice(0)).toEqual([]);
  });

  afterAll(async () => {
    await browser?.close();
    await server?.close();
    rmSync(scratch, { recursive: true, force: true });
  });

  /** Opens a part. `prepare` sees the page before it loads, and the rest are Playwright's options for it. */
  return async function open(part, { prepare, ...options } = {}) {
    const site = server.resolvedUrls.local[0];
    const page = await (await browser.newContext({ permissions: ['microphone'], ...options })).newPage();
    const requests = [];
    page.setDefaultTimeout(PATIENCE);
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('request', (request) => requests.push(request.url().replace(site, '')));
    await page.route(`${WEIGHTS_HOST}/**`, (route) => route.abort());
    await prepare?.(page);
    await page.goto(`${site}#${part}`);
    return { page, requests };
  };
}

/** The large figures that are on show, by their captions. */
export const figures_of = (page) =>
  page
    .locator('.figures:visible > div')
    .evaluateAll((all) => Object.fromEntries(all.map((one) => [...one.children].map((own) => own.textContent.trim()))));

export const TIME = /^(?!0 )[\d.,]+ (µs|ms|s)$/;

/** Drops a file on the part that is on show. */
export async function drop_file(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      return transfer;
    },
    [name, Buffer.from(bytes).toString('base64')],
  );
  await page.locator('.stage:visible:has(input[type=file])').dispatchEvent('drop', { dataTransfer });
}
