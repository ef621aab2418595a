import { chromium } from 'playwright';
import { createServer } from 'vite';
import { expect, test } from 'vitest';

import { find_chromium } from '../../scripts/engines.js';

test.skipIf(!find_chromium())('the demo pronounces at every keystroke, and shows the time taken', async () => {
  const server = await createServer({ root: 'demo', logLevel: 'silent', server: { port: 0, host: '127.0.0.1' } });
  await server.listen();
  const browser = await chromium.launch({ executablePath: find_chromium() });
  try {
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls.local[0]);
    await page.locator('dd').first().waitFor();

    await page.fill('#text', 'ca');
    await page.keyboard.press('t');
    expect(await page.locator('dd').allInnerTexts()).toEqual(['K AE1 T']);
    await page.keyboard.press('s');
    expect(await page.locator('dd').allInnerTexts()).toEqual(['K AE1 T S']);
    expect(await page.innerText('#status')).toMatch(/^1 word in \d+\.\d ms, on relaxed SIMD$/);
  } finally {
    await browser.close();
    await server.close();
  }
});
