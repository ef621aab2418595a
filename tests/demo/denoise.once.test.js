import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { Gtcrn } from '../../examples/gtcrn/model.ts';
import { SileroVad } from '../../examples/silero-vad/model.ts';
import { heard, spectrogram, speech_track, tap_audio, tones } from './listening.js';
import { drop_file, eventually, figures_of, has_no_browser, TIME, use_site, WEIGHTS_HOST } from './site.js';

// A tone's magnitude in the spectrum is 163 times its amplitude: 49 and 0.8 here, either side of the first λ.
const [LOUD, QUIET] = [1000, 3000];
const two_tones = () => tones({ [LOUD]: 0.3, [QUIET]: 0.005 });
const BIN_HERTZ = 16_000 / 512;

const choose = (page, name) => page.getByRole('radio', { name }).check();
const hearing = (page) => eventually(() => heard(page, [LOUD, QUIET]));
const showing = (page, name) =>
  eventually(async () => {
    const newest = (await spectrogram(page, name)).at(-1);
    return [LOUD, QUIET].filter((hertz) => newest?.[hertz / BIN_HERTZ] > 0.5);
  });

describe.skipIf(has_no_browser)('the demo: Denoise, with no weights to be had', () => {
  const open = use_site({ microphone: two_tones });

  test('it says so, and Hardshrink cleans the microphone, with λ and the A/B switch', async () => {
    const { page } = await open('denoise', { prepare: tap_audio });
    expect(await page.innerText('[data-kind=error]')).toMatch(
      /needs none: Hardshrink.*GTCRN: The connection.*VAD: The/s,
    );
    expect(await page.getByRole('radio', { name: 'GTCRN' }).isDisabled()).toBe(true);

    await page.click('.microphone');
    await showing(page, 'before').toEqual([LOUD, QUIET]);
    await showing(page, 'after').toEqual([LOUD]);
    await hearing(page).toEqual([]);
    await choose(page, 'Denoised');
    await hearing(page).toEqual([LOUD]);
    await choose(page, 'Original');
    await hearing(page).toEqual([LOUD, QUIET]);

    await page.getByRole('slider').press('Home');
    await showing(page, 'after').toEqual([LOUD, QUIET]);
    await eventually(async () => (await figures_of(page))['for each 16 ms of audio']).toMatch(TIME);

    await page.click('[href="#race"]');
    await eventually(() => page.evaluate(() => window.microphone.active)).toBe(false);
    await eventually(() => page.evaluate(() => window.speakers.context.state)).toBe('closed');
  });

  test('a dropped file plays, one that is not audio is explained, and the clip plays', async () => {
    const { page } = await open('denoise', { prepare: tap_audio });
    await page.waitForSelector('.clip:enabled');
    await drop_file(page, 'tones.wav', two_tones());
    await hearing(page).toEqual([LOUD]);

    await drop_file(page, '<b>notes</b>.wav', Buffer.from('not audio'));
    expect(await page.innerText('.playback[data-kind=error]')).toContain('“<b>notes</b>.wav” could not be played.');

    await page.click('.clip');
    await eventually(async () => (await spectrogram(page, 'before')).length).toBeGreaterThan(10);
    await page.click('.stop');
    await eventually(() => page.evaluate(() => window.speakers.context.state)).toBe('closed');
  });

  test('a microphone that is refused is explained', async () => {
    const { page } = await open('denoise', { permissions: [] });
    await page.click('.microphone');
    expect(await page.innerText('.playback[data-kind=error]')).toMatch(/The microphone could not be/);
    expect(await page.getAttribute('.microphone', 'aria-pressed')).toBe('false');
  });

  test('the download shows its progress, refuses a wrong hash, and can be skipped and tried again', async () => {
    const answer_one = (route) =>
      route.request().url().endsWith('.tar') && route.fulfill({ body: Buffer.alloc(750_000) });
    const prepare = (page) => page.route(`${WEIGHTS_HOST}/**`, answer_one);
    const { page, requests } = await open('denoise', { prepare });

    await page.waitForSelector('text=Downloading the weights: 750 KB of about 3 MB');
    expect(await page.getAttribute('.weights progress', 'value')).toBe('0.25');
    expect(await page.isDisabled('.clip')).toBe(true);
    expect(requests.filter((url) => url.includes('://')).sort()).toEqual([
      expect.stringMatching(/\/Xiaobin-Rong\/gtcrn\/[0-9a-f]{40}\//),
      expect.stringMatching(/\/snakers4\/silero-vad\/[0-9a-f]{40}\//),
    ]);
    await page.click('text=Skip');
    expect(await page.innerText('[data-kind=error]')).toContain('Silero VAD: The download was skipped.');

    await page.route(/\.jit$/, (route) => route.fulfill({ status: 404 }));
    await page.click('text=Try again');
    await eventually(() => page.innerText('.weights')).toMatch(/GTCRN: .*refused: its SHA-256.*VAD: .*HTTP 404/s);
    expect(await page.getByRole('radio', { name: 'Hardshrink' }).isChecked()).toBe(true);
  });
});

describe.skipIf(has_no_browser)('the demo: Denoise, on the development server with a local folder', () => {
  /** Random weights, but for a last layer that makes the chance of speech 0.75. */
  async function models(scratch) {
    await torch.init();
    const vad = new SileroVad();
    vad.decoder.decoder.at(2).weight.zero_();
    vad.decoder.decoder.at(2).bias.fill_(Math.log(3));
    const files = {
      'gtcrn/model_trained_on_dns3.tar': new Gtcrn().save(),
      'silero-vad/silero_vad.jit': new torch.nn.ModuleDict({ _model: vad }).save(),
    };
    const folder = join(scratch, 'my models');
    for (const [name, bytes] of Object.entries(files)) {
      mkdirSync(join(folder, name, '..'), { recursive: true });
      writeFileSync(join(folder, name), bytes);
    }
    return folder;
  }
  const open = use_site({ models });

  test('both models run in the worklet, and no other host is asked', async () => {
    const { page, requests } = await open('denoise');
    await page.click('.clip');
    await eventually(async () => (await speech_track(page)).at(-1)).toBe(0.75);
    expect(await page.getByRole('radio', { name: 'GTCRN' }).isChecked()).toBe(true);
    expect(await page.innerText('.origin')).toMatch(/GTCRN came from your local folder/);
    expect(requests.filter((url) => url.includes('://'))).toEqual([]);
  });

  test('the parts that use workers run there too', async () => {
    const { page } = await open('your-model');
    await page.click('text=Try a checkpoint');
    await page.waitForSelector('.tensor canvas');
    await page.click('[href="#race"]');
    await page.click('text=Start the race');
    await page.waitForSelector('.heats .bar');
    expect(await page.locator('[data-kind=error]').count()).toBe(0);
  });
});
