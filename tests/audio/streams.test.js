// A stream gives the same whatever pieces it comes in, and that is the result for the whole signal.
import * as torch from 'torchlet';
import * as audio from 'torchlet/audio';
import { beforeEach, describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const { pad } = torch.nn.functional;
const LENGTH = 1500;
const CUTS = { 'at once': [], 'in blocks': [128, 256, 384, 512], 'unevenly, with empty pieces': [0, 1, 2, 2, 77, 990] };

beforeEach(() => torch.manual_seed(1));

describe.each(Object.entries(CUTS))('%s', (_, cuts) => {
  const stream = (signal, step, dim = -1) => torch.cat(signal.tensor_split(cuts, -1).map(step), dim);

  test.each([
    [576, 512],
    [10, 3],
    [7, 7],
  ])('Framer(%i, %i) unfolds the signal after zeros', (size, hop) => {
    const signal = torch.randn(2, 3, LENGTH);
    const framer = new audio.Framer(size, hop);
    const frames = stream(signal, (piece) => framer.forward(piece), -2);
    expect(frames.equal(pad(signal, [size - hop, 0]).unfold(-1, size, hop))).toBe(true);
  });

  test.each([
    [512, { hop_length: 256, window: 512 }],
    [400, { hop_length: 160, win_length: 321, window: 321, normalized: true }],
    [33, {}],
  ])('an STFT of %i with %o is torch.stft, and its inverse gives the signal back', (n_fft, named) => {
    const settings = { ...named, window: named.window ? torch.hann_window(named.window) : null };
    const hop = named.hop_length ?? Math.floor(n_fft / 4);
    const signal = torch.randn(2, LENGTH);
    const delayed = pad(signal, [n_fft - hop, 0]);
    const forward = new audio.StreamingSTFT(n_fft, settings);
    const spectra = stream(signal, (piece) => forward.forward(piece));
    expect_close(spectra, torch.stft(delayed, n_fft, { ...settings, center: false, return_complex: true }));

    forward.reset();
    const inverse = new audio.StreamingISTFT(n_fft, settings);
    const restored = stream(signal, (piece) => inverse.forward(forward.forward(piece)));
    expect_close(restored, delayed.narrow(1, 0, LENGTH - (LENGTH % hop)));
  });

  test.each([
    [48_000, 16_000],
    [16_000, 48_000],
    [44_100, 16_000],
    [16_000, 44_100],
    [8000, 8000],
  ])('resampling from %i to %i is that of the whole signal', (from, to) => {
    const signal = torch.randn(2, LENGTH);
    const resampler = new audio.StreamingResample(from, to);
    for (let streams = 0; streams < 2; streams += 1) {
      const body = stream(signal, (piece) => resampler.forward(piece));
      expect_close(torch.cat([body, resampler.flush()], 1), audio.resample(signal, from, to));
    }
  });
});

test('OverlapAdd holds back what later frames will add to', () => {
  const adder = new audio.OverlapAdd(3, 1);
  const add = (...frames) => adder.forward(torch.tensor(frames)).tolist();
  expect(add([1, 2, 3])).toEqual([1]);
  expect(add([10, 20, 30], [100, 200, 300])).toEqual([12, 123]);
  expect(add([0, 0, 0], [0, 0, 0], [0, 0, 0])).toEqual([230, 300, 0]);
});

test('writing to what went in or came out does not change a stream', () => {
  const [framer, adder] = [new audio.Framer(4, 2), new audio.OverlapAdd(4, 2)];
  const step = (...values) => {
    const input = torch.tensor(values);
    const frames = framer.forward(input);
    const output = adder.forward(frames);
    const result = output.tolist();
    for (const tensor of [input, frames, output]) tensor.fill_(NaN);
    return result;
  };
  expect([step(1, 2, 3), step(4), step(5, 6)]).toEqual([
    [0, 0],
    [2, 4],
    [6, 8],
  ]);
});

test('a clone goes on from the same place, by itself', () => {
  const framer = new audio.Framer(3, 2);
  framer.forward(torch.tensor([1, 2, 3]));
  expect(
    framer
      .clone()
      .forward(torch.tensor([9]))
      .tolist(),
  ).toEqual([[2, 3, 9]]);
  expect(framer.forward(torch.tensor([4])).tolist()).toEqual([[2, 3, 4]]);
});

test('a piece that does not fit is refused, and the stream goes on', () => {
  const framer = new audio.Framer(2);
  framer.forward(torch.tensor([[1]]));
  expect(() => framer.forward(torch.ones(2, 5))).toThrow(
    'Framer: input must be float32 of shape [1, time], got float32 of shape [2, 5]',
  );
  expect(framer.forward(torch.tensor([[2]])).tolist()).toEqual([[[1, 2]]]);
});

test.each([
  [() => new audio.Framer(4, 5), /hop_length must be at most 4, got 5/],
  [() => new audio.OverlapAdd(), /'frame_length' must be a positive integer/],
  [() => new audio.StreamingSTFT(8, { window: torch.ones(7) }), /window must be float32 of shape \[8\]/],
  [() => new audio.StreamingSTFT(8, { center: true }), /unknown argument 'center'/],
  [() => new audio.StreamingISTFT(8, 8, { window: torch.hann_window(8) }), /nonzero at every sample/],
  [() => new audio.StreamingISTFT(8).forward(torch.ones(5, 1)), /must be complex64 of shape \[\.\.\., 5, frames\]/],
  [() => audio.register_processor('name', () => {}), /in an AudioWorklet/],
])('%s is refused', (call, message) => expect(call).toThrow(message));
