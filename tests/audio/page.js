// The page of worklet.once.test.js.
import * as audio from '/dist/audio/index.js';
import * as torch from '/dist/index.js';

import { Denoiser } from './denoiser.js';

await torch.init();

export { audio, Denoiser, torch };

export async function new_context(sampleRate, length, numberOfChannels = 1) {
  const context = new OfflineAudioContext({ sampleRate, length, numberOfChannels });
  await context.audioWorklet.addModule('/tests/processors.js');
  return context;
}

/** Plays a tensor [channels, time], in a loop, through a node, and gives what comes out. */
export async function render(node, signal) {
  const { context } = node;
  const buffer = context.createBuffer(...signal.shape, context.sampleRate);
  signal.unbind().forEach((row, channel) => buffer.copyToChannel(row.data(), channel));
  const source = new AudioBufferSourceNode(context, { buffer, loop: true });
  source.connect(node).connect(context.destination);
  source.start();
  return context.startRendering();
}

export const rows_of = (buffer) =>
  Array.from({ length: buffer.numberOfChannels }, (_, channel) => [...buffer.getChannelData(channel)]);

/** A callback, and a promise of its first `count` arguments. */
export function collector(count) {
  const values = [];
  const { promise, resolve } = Promise.withResolvers();
  return [(value) => values.push(value) === count && resolve([...values]), promise];
}
