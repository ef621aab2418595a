// What a page that stays open needs: state that lasts, and memory that does not creep.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

import { checkpoint, Tiny } from '../loading/tiny.js';

function growth_after_warm_up(count, step) {
  for (let round = 0; round < count; round += 1) step();
  const before = torch.memory().heap_bytes;
  for (let round = 0; round < count; round += 1) step();
  return torch.memory().heap_bytes - before;
}

test('10,000 calls leave memory flat', () => {
  const model = new Tiny();
  expect(growth_after_warm_up(10_000, () => model.forward(torch.tensor([[1n, 2n, 3n]])).tolist())).toBe(0);
});

test('100 cycles of load, run and dispose give back every byte', async () => {
  const bytes = await checkpoint('plain.pt');
  const large = new nn.Linear(512, 512).save();
  const cycle = () => {
    const [tiny, wide] = [new Tiny(), new nn.Linear(512, 512)];
    torch.scope(() => {
      tiny.load_state_dict(torch.load_sync(bytes));
      wide.load_state_dict(torch.load_sync(large));
      tiny.forward(torch.tensor([[1n]]));
      wide.forward(torch.ones(512));
    });
    for (const model of [tiny, wide]) model.dispose();
  };
  const before = torch.memory();
  expect(growth_after_warm_up(100, cycle)).toBe(0);
  expect(torch.memory().bytes).toBeLessThanOrEqual(before.bytes);
});

test("an RNN's state lives on to the next call", () => {
  class Streaming extends nn.Module {
    lstm = new nn.LSTM(1, 2);
    state = null;

    forward(sample) {
      const [output, state] = this.lstm.forward(sample, this.state);
      this.state = state;
      return output;
    }
  }
  const model = new Streaming();
  const samples = torch.randn(50, 1);
  const steps = samples.split(1).map((sample) => model.forward(sample));
  expect(torch.allclose(torch.cat(steps), model.lstm.forward(samples)[0], 1e-4, 2e-5)).toBe(true);
});

test('no array that is handed out is a view of wasm memory, so each can feed a call that grows it', () => {
  const tensor = torch.tensor([1, 2, 3]);
  const [elements, file] = [tensor.data(), torch.save({ tensor })];
  const large = torch.ones(torch.memory().heap_bytes / 4).data();
  const before = torch.memory().heap_bytes;
  const copies = [torch.tensor(large), torch.tensor(large)];

  expect(torch.memory().heap_bytes).toBeGreaterThan(before);
  expect(copies.map((copy) => copy.min().item())).toEqual([1, 1]);
  expect([...elements, ...torch.load_sync(file).tensor.data()]).toEqual([1, 2, 3, 1, 2, 3]);
});
