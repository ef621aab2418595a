// Runs other tests again with the first 2 GB of wasm memory taken. Every address that then crosses into JavaScript, of
// elements, storages, arguments, replies, text or a file's bytes, is negative as a 32-bit integer.
import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

const { nn } = torch;

// A module's tensors stay in wasm memory. These are never written, so they take no real memory.
const ballast = new nn.Module();
for (const name of ['first', 'second']) ballast.register_buffer(name, torch.empty(2 ** 30, { dtype: 'uint8' }));

// The blocks for arguments and replies exist already, and move only when they grow.
const long_name = 'n'.repeat(1 << 20);
const echoed = Object.keys(ballast.state_dict({ prefix: long_name }));

describe('above 2 GB', async () => {
  await import('../core/module.test.js');
  await import('../loading/checkpoints.test.js');
  await import('../loading/locations.node.test.js');
  await import('../loading/saving.test.js');
  await import('../fixtures/replay.test.js');
  await import('../programs/recorded.test.js');
});

test('tensors leave high memory and come back, with their views', () => {
  const bases = [3, 100_000].map((count) => torch.tensor(Int32Array.from({ length: count }, (_, index) => index)));
  const [alone, views] = [torch.tensor([1.5, 2]), bases.map((base) => base.index('1:'))];
  for (let count = 0; count < 5000; count += 1) torch.zeros(2000);

  for (const view of views) view.add_(1);
  expect(bases.map((base) => base.data().at(-1))).toEqual([3, 100_000]);
  expect(alone.tolist()).toEqual([1.5, 2]);
});

test('all that ran beside the ballast', () => {
  expect(echoed).toEqual([`${long_name}first`, `${long_name}second`]);
  expect(ballast.first.numel()).toBe(2 ** 30);
  expect(torch.memory().bytes).toBeGreaterThanOrEqual(2 ** 31);
});
