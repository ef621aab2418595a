// Against torchaudio's results, which record.js recorded.
import * as torch from 'torchlet';
import * as audio from 'torchlet/audio';
import { expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { read_file } from '../support/files.js';
import cases from './cases.json';

const recorded = torch.load_sync(await read_file('tests/audio/recorded.safetensors'));
const { waveform } = recorded;

function run(name, callee, args) {
  if (callee === 'resample') return audio.resample(waveform, ...args);
  if (callee === 'melscale_fbanks') return audio.melscale_fbanks(...args);

  const module = new audio[callee](...args);
  const shapes = Object.entries(module.state_dict()).map(([key, tensor]) => [`${name}/${key}`, tensor.shape]);
  const expected = Object.keys(recorded).filter((key) => key.startsWith(`${name}/`));
  expect(Object.fromEntries(shapes)).toEqual(Object.fromEntries(expected.map((key) => [key, recorded[key].tolist()])));
  return module.clone().forward(callee === 'MelScale' ? new audio.Spectrogram().forward(waveform) : waveform);
}

test.each(Object.entries(cases))('%s', (name, [callee, args, named]) => {
  const result = run(name, callee, [
    ...args,
    named.window_fn ? { ...named, window_fn: torch[named.window_fn] } : named,
  ]);
  expect_close(result.dtype === 'complex64' ? torch.view_as_real(result) : result, recorded[name]);
});

test('a waveform may have no batch', () => {
  const row = waveform.index(1, 0);
  expect_close(audio.resample(row, 48_000, 16_000), recorded['48 kHz down to 16'].index(1, 0));
  expect_close(new audio.MelSpectrogram().forward(row), recorded['MelSpectrogram with its defaults'].index(1, 0));
});

test("a long signal comes out at torchaudio's length, which is rounded in float32", () => {
  // 441,215 × 160 / 441 is 160,078.005.
  const signal = torch.zeros(441_215);
  expect(audio.resample(signal, 44_100, 16_000).shape).toEqual([160_078]);
  const stream = new audio.StreamingResample(44_100, 16_000);
  for (let streams = 0; streams < 2; streams += 1) {
    expect(stream.forward(signal).numel() + stream.flush().numel()).toBe(160_078);
  }
});

test('resampling down removes a tone that the new rate cannot hold', () => {
  const tone = (hz) =>
    torch
      .arange(4800)
      .mul((2 * Math.PI * hz) / 48_000)
      .sin();
  const peak = (hz) => audio.resample(tone(hz), 48_000, 16_000).index('100:-100').abs().max().item();
  expect(peak(1000)).toBeCloseTo(1, 2);
  expect(peak(15_000)).toBeLessThan(0.002);
});

test("a transform's arguments are its properties, and it prints by name", () => {
  const mel = new audio.MelSpectrogram({ n_fft: 512, n_mels: 40 });
  expect(mel).toMatchObject({ sample_rate: 16_000, n_fft: 512, win_length: 512, hop_length: 256, n_mels: 40 });
  expect(String(mel)).toBe('MelSpectrogram(\n  (spectrogram): Spectrogram()\n  (mel_scale): MelScale()\n)');
});

test.each([
  [() => new audio.MelSpectrogram({ nmels: 3 }), /MelSpectrogram: unknown argument 'nmels'/],
  [() => new audio.MelSpectrogram(8000, { sample_rate: 8000 }), /'sample_rate' was given twice/],
  [() => new audio.MelSpectrogram({ n_fft: 1.5 }), /'n_fft' must be a positive integer, got 1.5/],
  [() => new audio.MelSpectrogram({ mel_scale: 'bark' }), /'mel_scale' must be 'htk' or 'slaney', got 'bark'/],
  [() => new audio.MelSpectrogram({ onesided: false }), /'onesided' must be true/],
  [() => new audio.MelSpectrogram({ f_min: 9000 }), /f_min must be less than f_max, got 9000 and 8000/],
  [() => new audio.MelScale().forward(torch.ones(200, 3)), /of shape \[\.\.\., 201, frames\], got .* \[200, 3\]/],
  [() => new audio.Resample(1, 2, 'sinc_interp_hann', 6, 0.9, 1, 1), /too many arguments/],
  [() => audio.resample(waveform, 16_000), /'new_freq' must be a positive integer, got undefined/],
  [() => audio.resample(waveform.long(), 1, 2), /waveform must be float32 .* got int64/],
  [() => audio.resample(new Float32Array(3), 1, 2), /waveform must be a tensor, got Float32Array/],
  [() => audio.resample(torch.tensor(1), 1, 2), /of shape \[\.\.\., time\], got float32 of shape \[\]/],
  [() => audio.resample(waveform, 1_000_003, 1_000_033), /memory/],
])('%s is refused', (call, message) => expect(call).toThrow(message));
