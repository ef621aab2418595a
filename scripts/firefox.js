// Drives a stock Firefox through WebDriver BiDi, which Playwright cannot.
import { defineBrowserProvider } from '@vitest/browser';

import { find_firefox } from './engines.js';

/** @param {'relaxed' | 'plain'} simd With `plain`, the engine rejects relaxed SIMD, as Safari does. */
export async function launch_firefox(simd) {
  const { launch } = await import('puppeteer-core');
  return launch({
    browser: 'firefox',
    executablePath: find_firefox(),
    timeout: 120_000,
    extraPrefsFirefox: { 'javascript.options.wasm_relaxed_simd': simd === 'relaxed' },
  });
}

/**
 * Runs Vitest's browser tests in Firefox.
 * @param {'relaxed' | 'plain'} simd
 */
export const firefox_provider = (simd) =>
  defineBrowserProvider({
    name: 'firefox-bidi',
    providerFactory() {
      /** @type {import('puppeteer-core').Browser | undefined} */
      let browser;
      return {
        name: 'firefox-bidi',
        supportsParallelism: false,
        getCommandsContext: () => ({}),
        async openPage(_, url) {
          browser = await launch_firefox(simd);
          const page = await browser.newPage();
          await page.goto(url, { timeout: 0 });
        },
        close: () => browser?.close(),
      };
    },
  });
