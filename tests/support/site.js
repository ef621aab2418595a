// Serves a folder as a static host would, and reads what its pages log.
import { chromium } from 'playwright';
import { preview } from 'vite';

import { find_chromium } from '../../scripts/engines.js';

export const STRICT_POLICY = { 'content-security-policy': "script-src 'self' 'wasm-unsafe-eval'" };
export const ANY_LOCAL_PORT = { host: '127.0.0.1', port: 0 };

/** With a microphone that beeps, and sound that needs no click. */
export const launch_chromium = () =>
  chromium.launch({
    executablePath: find_chromium(),
    args: [
      '--use-fake-device-for-media-stream',
      '--use-fake-ui-for-media-stream',
      '--autoplay-policy=no-user-gesture-required',
    ],
  });

/** `requests` lists the paths that were asked for, by pages and by their workers. */
export async function serve(folder, headers = {}) {
  const requests = [];
  const note_request = (request, _, next) => {
    requests.push(request.url);
    next();
  };
  const server = await preview({
    configFile: false,
    root: folder,
    appType: 'mpa',
    logLevel: 'silent',
    build: { outDir: '.' },
    preview: { ...ANY_LOCAL_PORT, headers },
    plugins: [{ name: 'note-requests', configurePreviewServer: (own) => void own.middlewares.use(note_request) }],
  });
  return { url: server.resolvedUrls.local[0], requests, close: () => server.close() };
}

/**
 * Opens a page, in Playwright's browser or Puppeteer's, and waits until it has called `console.log` `count` times.
 * @returns The first argument of each call. An uncaught error rejects.
 */
export async function logged_by(browser, url, count = 1) {
  const page = await browser.newPage();
  const values = [];
  const logged = new Promise((resolve, reject) => {
    page.on('pageerror', reject);
    page.on('console', (message) => {
      if (message.type() === 'error' && !message.location().url?.endsWith('favicon.ico')) console.error(message.text());
      if (message.type() !== 'log') return;
      if (values.push(message.args()[0].jsonValue()) === count) resolve(Promise.all(values));
    });
  });
  try {
    const [result] = await Promise.all([logged, page.goto(url, { timeout: 0 })]);
    return result;
  } finally {
    await page.close();
  }
}
