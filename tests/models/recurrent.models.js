// The .pt2 files in TORCHLET_MODELS, against PyTorch's results. The streaming ones feed their state back.
import { join } from 'node:path';

import * as torch from 'torchlet';
import { describe, test } from 'vitest';

import { expect_within } from './difference.js';

const folder = process.env.TORCHLET_MODELS;
const TOLERANCE = 1e-4;
const { pad } = torch.nn.functional;

const open = (name) =>
  Promise.all([
    torch.export.load(join(folder, name, `${name}.pt2`)),
    torch.load(join(folder, name, 'reference.safetensors')),
  ]);

/** Runs from a state of zeros, checks the last state, and gives the first output of each step. */
function stream(program, frames, final_state) {
  let state = final_state.map((tensor) => torch.zeros_like(tensor));
  const outputs = frames.map((frame) => {
    const [output, ...next] = program.forward(frame, ...state);
    state = next;
    return output;
  });
  state.forEach((tensor, at) => expect_within(tensor, final_state[at], TOLERANCE));
  return outputs;
}

const frames_of = (audio, size, hop) =>
  pad(audio, [size - hop, 0])
    .unfold(0, size, hop)
    .split(1);

describe.skipIf(!folder)('the .pt2 files in TORCHLET_MODELS', () => {
  test('silero-vad', async () => {
    const [program, reference] = await open('silero-vad');
    const outputs = stream(program, frames_of(reference.audio, 576, 512), [reference['final.state']]);
    expect_within(torch.cat(outputs).flatten(), reference['stream.prob'], TOLERANCE);
  });

  test('dtln', async () => {
    const [program, reference] = await open('dtln');
    const final_state = [reference['final.state1'], reference['final.state2']];
    const outputs = stream(program, frames_of(reference.audio, 512, 128), final_state);
    expect_within(torch.cat(outputs).squeeze(2), reference['stream.frames'], TOLERANCE);
  });

  test('gtcrn', async () => {
    const [program, reference] = await open('gtcrn');
    const final_state = ['conv', 'tra', 'inter'].map((name) => reference[`final.${name}_cache`]);
    const outputs = stream(program, reference.spec.split(1, 2), final_state);
    expect_within(torch.cat(outputs, 2), reference['stream.enh'], TOLERANCE);
  });

  test('g2p-en', async () => {
    const [program, reference] = await open('g2p-en');
    const [output] = program.forward(reference.ids, torch.zeros(1, 12, 256));
    // The reference ran on a packed batch, so it has zeros where this ran on over the padding.
    const is_padding = torch.arange(21).ge(reference.lengths.unsqueeze(1));
    expect_within(output.masked_fill(is_padding.unsqueeze(2), 0), reference['encoder.output'], TOLERANCE);
  });
});
