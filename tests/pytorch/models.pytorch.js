// The ports in examples/, on their authors' checkpoints, against PyTorch's results.
import { join } from 'node:path';

import { build } from 'esbuild';
import * as torch from 'torchlet';
import { describe, expect, inject, test } from 'vitest';

import { read_wav } from '../../examples/command_line.ts';
import * as dtln from '../../examples/dtln/denoise.ts';
import { Dtln } from '../../examples/dtln/model.ts';
import { G2p } from '../../examples/g2p-en/model.ts';
import { denoise } from '../../examples/gtcrn/denoise.ts';
import { Gtcrn } from '../../examples/gtcrn/model.ts';
import { speech_probabilities, speech_segments } from '../../examples/silero-vad/detect.ts';
import { SileroVad } from '../../examples/silero-vad/model.ts';
import { open_page } from '../../scripts/browser.js';
import { expect_close } from '../support/compare.js';

const folder = process.env.TORCHLET_MODELS;
const path = (name) => join(folder, name);
const reference_of = (model) => torch.load(path(`${model}/reference.safetensors`));
const noisy_speech = () => read_wav(path('speech_noisy_16k.wav'), 16_000);

async function loaded(model, file, options) {
  await model.load(path(file), options);
  return model;
}

describe.skipIf(!folder)('the real models in TORCHLET_MODELS', () => {
  test('silero-vad finds the sentence', async () => {
    const model = await loaded(new SileroVad(), 'silero-vad/silero_vad_weights.jit', { prefix: '_model.' });
    const probabilities = speech_probabilities(model, noisy_speech());
    expect_close(probabilities, (await reference_of('silero-vad'))['stream.prob'], 1e-4, 0);
    expect(speech_segments(probabilities)).toEqual([{ start: 0.256, end: 3.072 }]);
  });

  test('silero-vad gives the same in Chromium', async () => {
    const outdir = `build/silero-vad-${inject('simd')}`;
    const entryPoints = ['examples/silero-vad/detect.ts', 'examples/silero-vad/model.ts'];
    await build({ entryPoints, outdir, bundle: true, format: 'esm', external: ['torchlet'] });
    const { page, close } = await open_page({ models: folder, port: outdir });
    try {
      const [simd, probabilities] = await page.evaluate(`(async () => {
        const torch = await import('torchlet');
        await torch.init(${inject('simd') === 'plain' ? "{ simd: 'plain' }" : ''});
        const model = new (await import('/port/model.js')).SileroVad();
        await model.load('/models/silero-vad/silero_vad_weights.jit', { prefix: '_model.' });
        const { audio } = await torch.load('/models/silero-vad/reference.safetensors');
        return [torch.runtime().simd, (await import('/port/detect.js')).speech_probabilities(model, audio.data())];
      })()`);
      expect(simd).toBe(inject('simd'));
      expect_close(probabilities, (await reference_of('silero-vad'))['stream.prob'], 1e-4, 0);
    } finally {
      await close();
    }
  });

  test('gtcrn matches over a whole clip', async () => {
    const reference = await reference_of('gtcrn');
    const model = await loaded(new Gtcrn(), 'gtcrn/model_trained_on_dns3.tar');
    expect_close(model.forward(reference.spec), reference['offline.enh']);
  });

  test.each([1, 7, undefined])('gtcrn denoises the WAV file, %s frames a call', async (frames) => {
    const model = await loaded(new Gtcrn(), 'gtcrn/model_trained_on_dns3.tar');
    expect_close(denoise(model, noisy_speech(), frames), (await reference_of('gtcrn'))['stream.audio']);
  });

  test('dtln denoises the WAV file', async () => {
    const model = await loaded(new Dtln(), 'dtln/model.pth');
    expect_close(dtln.denoise(model, noisy_speech()), (await reference_of('dtln'))['stream.audio']);
  });

  test('g2p-en pronounces a packed, unsorted batch', async () => {
    const { ids, lengths, 'decoder.logits': logits, phoneme_ids } = await reference_of('g2p-en');
    const model = await G2p.from_checkpoint(path('g2p-en/checkpoint20.npz'));
    const result = model.forward(ids, lengths);
    expect_close(result, logits);
    expect(result.argmax(-1).mul(phoneme_ids.ne(0)).tolist()).toEqual(phoneme_ids.tolist());
    expect(model.pronounce(['Ox', "o'clock", 'a']).map((phonemes) => phonemes.join(' '))).toEqual([
      'AA1 K S',
      'OW1 K L AA2 K',
      'AA1',
    ]);
  });
});
