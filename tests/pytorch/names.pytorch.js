import { expect, test } from 'vitest';

import { pytorch_api } from '../../scripts/pytorch/recordings.js';
import { OFFERED } from '../support/offered.js';

const { signatures } = pytorch_api();

test('every layer and every function of nn, fft, linalg and special has a name from PyTorch', () => {
  const namespaced = [...OFFERED].filter((target) => !/^(torch|Tensor)\./.test(target));
  expect(namespaced.filter((target) => !(target in signatures))).toEqual([]);
});
