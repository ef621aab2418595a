// What a page, a worklet or a service worker does to a wasm library. The scenarios are in pages/main.js.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { ISOLATION } from '../../scripts/browser.js';
import { find_chromium, find_firefox } from '../../scripts/engines.js';
import { launch_firefox } from '../../scripts/firefox.js';
import { ROOT } from '../../scripts/run.js';
import { launch_chromium, logged_by, serve, STRICT_POLICY } from '../support/site.js';

const FROM_BYTES = {
  printed: 'tensor([132.])',
  keys: ['größe.重み'],
  error: expect.stringMatching(/^Linear: input's last dimension/),
};

for (const [name, path, launch, simd] of [
  ['Chromium', find_chromium(), launch_chromium, 'relaxed'],
  ['Firefox without relaxed SIMD', find_firefox(), () => launch_firefox('plain'), 'plain'],
]) {
  describe.skipIf(!path)(name, () => {
    let browser;
    beforeAll(async () => void (browser = await launch()));
    afterAll(() => browser.close());

    async function play(scenario, headers) {
      const site = await serve(ROOT, headers);
      const [json] = await logged_by(browser, `${site.url}tests/web/pages/index.html?${scenario}`).finally(site.close);
      return { result: JSON.parse(json), downloads: site.requests.filter((url) => url.startsWith('/dist/')) };
    }

    test(`downloads the ${simd} build and no other`, async () => {
      const { result, downloads } = await play('start');
      expect(result).toMatchObject({ values: [2, 4], simd });
      expect(downloads).toEqual(['/dist/index.js', `/dist/torchlet-${simd}.wasm`]);
    });

    test('starts with one small memory, unshared even where it could be shared', async () => {
      const { result } = await play('start', ISOLATION);
      expect(result).toMatchObject({ is_isolated: true, memories: [{ kind: 'ArrayBuffer' }] });
      expect(result.memories[0].bytes).toBeLessThanOrEqual(4 * 2 ** 20);
    });

    test('breaks no rule of a strict content security policy', async () => {
      expect((await play('policy', STRICT_POLICY)).result).toEqual({ values: [2, 4], violations: ['inline'] });
    });

    test('names the URL of a wasm file that is missing or is a page, and then starts from one with no MIME type', async () => {
      const { messages, values } = (await play('failures')).result;
      expect(messages[0]).toMatch('/absent.wasm: HTTP 404');
      expect(messages[1]).toMatch(/\/pages\/index\.html is not a wasm file.*a page instead/);
      expect(values).toEqual([2, 4]);
    });

    test('starts, loads, runs and throws in an AudioWorklet', async () => {
      expect((await play('worklet')).result).toEqual({ ...FROM_BYTES, fetch: 'undefined', TextDecoder: 'undefined' });
    });

    test('starts, loads, runs and throws in a service worker', async () => {
      expect((await play('service_worker')).result).toEqual(FROM_BYTES);
    });

    if (simd === 'plain') {
      test('refuses the relaxed build by name', async () => {
        expect((await play('forced_relaxed')).result).toMatch(/'relaxed', which this engine lacks/);
      });
    }
  });
}
