import * as torch from 'torchlet';
import { expect, inject, test } from 'vitest';

test('runs the build that was asked for, on one thread', () => {
  expect(torch.runtime()).toEqual({ simd: inject('simd'), threads: 1 });
});

test('a second init is harmless', async () => {
  const before = torch.tensor([1, 2]);
  await torch.init();
  expect(before.tolist()).toEqual([1, 2]);
});

test('init names an option that it cannot honour', async () => {
  await expect(torch.init({ sind: 'plain' })).rejects.toThrow(/unknown argument 'sind'/);
  await expect(torch.init({ simd: 'avx' })).rejects.toThrow(/'simd' must be/);
  await expect(torch.init({ max_memory: 100 })).rejects.toThrow(/'max_memory' must be at least/);
});
