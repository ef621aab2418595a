// The edges of pooling, convolution, padding and resizing.
import * as torch from 'torchlet';
import { describe, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { signal } from './support.js';

const F = torch.nn.functional;

const one_to_five = () => signal(1, 2, 3, 4, 5);

describe.each([1, 2, 3])('pooling in %i dimensions', (rank) => {
  const along_last = (value, other) => [...Array(rank - 1).fill(other), value];
  const lifted = (x) => x.view(1, 1, ...along_last(-1, 1));
  const pool = (kind, x, kernel, stride, padding = 0, options = {}) =>
    F[`${kind}_pool${rank}d`](lifted(x), along_last(kernel, 1), along_last(stride, 1), along_last(padding, 0), options);

  test('a window of 1 subsamples', () => {
    expect_close(pool('max', one_to_five(), 1, 2), [1, 3, 5]);
  });

  test('a stride may exceed the kernel', () => {
    expect_close(pool('max', one_to_five(), 2, 3), [2, 5]);
    expect_close(pool('avg', one_to_five(), 2, 3), [1.5, 4.5]);
  });

  test('ceil_mode adds a partial window, but none that starts in the right padding', () => {
    expect_close(pool('max', one_to_five(), 2, 2, 0, { ceil_mode: true }), [2, 4, 5]);
    expect_close(pool('max', one_to_five(), 2, 2, 1, { ceil_mode: true }), [1, 3, 5]);
  });

  test('max pooling pads with -Infinity', () => {
    expect_close(pool('max', one_to_five().neg(), 3, 2, 1), [-1, -2, -4]);
  });

  test('an average counts the padding by default', () => {
    expect_close(pool('avg', one_to_five(), 3, 2, 1), [1, 3, 3]);
    expect_close(pool('avg', one_to_five(), 3, 2, 1, { count_include_pad: false }), [1.5, 3, 4.5]);
  });

  test("an average does not count ceil_mode's overhang", () => {
    expect_close(pool('avg', signal(1, 2, 3, 4), 3, 2, 1, { ceil_mode: true }), [1, 3, 2]);
  });

  test('adaptive windows overlap', () => {
    expect_close(F[`adaptive_avg_pool${rank}d`](lifted(one_to_five()), along_last(3, 1)), [1.5, 3, 4.5]);
  });
});

test("padding 'same' puts an even kernel's extra zero on the right", () => {
  expect_close(F.conv1d(signal(1, 2, 3), signal(1, 10), { padding: 'same' }), [21, 32, 3]);
});

test('output_padding is computed, not filled with zeros', () => {
  const options = { stride: 2, padding: 1, output_padding: 1 };
  expect_close(F.conv_transpose1d(signal(1, 2), signal(1, 10, 100), options), [10, 102, 20, 200]);
});

test('negative padding crops', () => {
  expect_close(F.pad(signal(1, 2, 3), [-1, 1]), [2, 3, 0]);
});

test('align_corners moves the points that linear resizing samples', () => {
  expect_close(F.interpolate(signal(0, 1), 4, { mode: 'linear' }), [0, 0.25, 0.75, 1]);
  expect_close(F.interpolate(signal(0, 1), 4, { mode: 'linear', align_corners: true }), [0, 1 / 3, 2 / 3, 1]);
});

test('nearest rounds down, and nearest-exact goes by the centres', () => {
  expect_close(F.interpolate(signal(0, 1, 2), 2, { mode: 'nearest' }), [0, 1]);
  expect_close(F.interpolate(signal(0, 1, 2), 2, { mode: 'nearest-exact' }), [0, 2]);
});

test('bicubic resizing overshoots', () => {
  const resized = F.interpolate(signal(0, 1).unsqueeze(0), [1, 4], { mode: 'bicubic' });
  expect_close(resized, [-0.10547, 0.22656, 0.77344, 1.10547]);
});
