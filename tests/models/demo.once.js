// The demo's Denoise part, with the real weights in TORCHLET_MODELS.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { spectrogram, speech_track } from '../demo/listening.js';
import { eventually, has_no_browser, use_site } from '../demo/site.js';

const folder = process.env.TORCHLET_MODELS;
const FULL_WIDTH = 375;

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** How bright the quietest tenth and the loudest tenth of a spectrogram's moments are, below 2 kHz. */
async function levels(page, name) {
  const moments = (await spectrogram(page, name)).map((column) => mean(column.slice(0, 64))).sort((a, b) => a - b);
  return { pauses: moments[Math.floor(0.1 * moments.length)], speech: moments[Math.floor(0.9 * moments.length)] };
}

async function expect_denoising(page) {
  await eventually(async () => (await spectrogram(page, 'after')).length).toBe(FULL_WIDTH);
  await page.click('.stop');
  const [before, after] = [await levels(page, 'before'), await levels(page, 'after')];
  expect(after.pauses).toBeLessThan(0.5 * before.pauses);
  expect(after.speech).toBeGreaterThan(0.7 * before.speech);
}

describe.skipIf(!folder || has_no_browser)('the demo, with a local folder', () => {
  const microphone = () => readFileSync(join(folder, 'speech_noisy_16k.wav'));
  const open = use_site({ models: () => folder, microphone });

  test('noisy speech at the microphone loses its noise, and is found to be speech', async () => {
    const { page } = await open('denoise');
    await page.click('.microphone');
    await expect_denoising(page);
    const chances = await speech_track(page);
    expect(Math.max(...chances)).toBeGreaterThan(0.9);
    expect(Math.min(...chances)).toBeLessThan(0.5);
  });
});

describe.skipIf(!folder || has_no_browser)('the demo, as a static build', () => {
  const open = use_site();

  test('the authors’ GTCRN file passes its hash check, and denoises the clip without a speech track', async () => {
    const path = join(folder, 'gtcrn', 'model_trained_on_dns3.tar');
    const prepare = (page) => page.route('**/model_trained_on_dns3.tar', (route) => route.fulfill({ path }));
    const { page } = await open('denoise', { prepare });
    await page.click('.clip');
    expect(await page.innerText('.weights')).toMatch(/there is no speech track/);
    expect(await page.innerText('.origin')).toBe('GTCRN passed its SHA-256 check.');
    await expect_denoising(page);
  });
});
