// Node hands out small buffers as windows on one pool.
import { readFileSync } from 'node:fs';

import * as torch from 'torchlet';
import { expect, test } from 'vitest';

import { contents, FOLDER } from '../loading/tiny.js';

test('a small file from readFileSync loads from its own part of the pool', () => {
  const read = () => readFileSync(`${FOLDER}/tied.safetensors`);
  const pooled = [read(), read(), read()].find(({ byteOffset }) => byteOffset > 0);
  expect(contents(torch.load_sync(pooled))).toEqual(contents(torch.load_sync(Uint8Array.from(pooled))));
});

test('copy_ reads only its window, and data writes only its own', () => {
  const whole = Float32Array.of(1, 2, 3, 4, 5, 6);
  torch.zeros(2).copy_(whole.subarray(1, 3)).mul(10).data(whole.subarray(3, 5));
  expect([...whole]).toEqual([1, 2, 3, 20, 30, 6]);
});
