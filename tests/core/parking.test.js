import * as torch from 'torchlet';
import { expect, test } from 'vitest';

// Around a vector, a parcel's limit, a slab's, and a chunk of the garbage-collected heap.
const SIZES = [0, 1, 15, 16, 17, 4096, 4097, 8192, 8193, 32_767, 32_768, 32_769, 65_536, 1_000_003, 9_000_001];

const pattern = (size) => new Uint8Array(size).map((_, at) => (at * 31 + (at >> 8) + size) & 255);

test('tensors of every size come back from JavaScript memory with every byte', () => {
  const before = torch.memory().bytes;
  const tensors = SIZES.map((size) => torch.tensor(pattern(size)));
  for (let round = 0; round < 2; round += 1) {
    for (let call = 0; call < 400; call += 1) torch.ones(1 << 19);
    expect(torch.memory().bytes - before).toBeLessThan(9_000_000);

    SIZES.forEach((size, index) => {
      const [actual, expected] = [tensors[index].data(), pattern(size)];
      expect([size, actual.length, actual.findIndex((byte, at) => byte !== expected[at])]).toEqual([size, size, -1]);
    });
  }
});
