import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const attention = nn.functional.scaled_dot_product_attention;

test.each([1, 3, 4, 13])('attention of %i queries is the softmax of the scores times the values', (queries) => {
  const [query, key, value] = [torch.randn(2, queries, 9), torch.randn(2, 21, 9), torch.randn(2, 21, 11)];
  const scores = query.matmul(key.mT).div(3);
  const later = torch.ones(queries, 21, { dtype: 'bool' }).triu(1);
  const causal = scores.masked_fill(later, -Infinity).softmax(-1).matmul(value);
  expect_close(attention(query, key, value), scores.softmax(-1).matmul(value));
  expect_close(attention(query, key, value, { is_causal: true }), causal);
  expect_close(attention(query, key, value, later.eq(false)), causal);
});

test('attention never holds all the scores', () => {
  const length = 6000; // All of them would take 144 MB.
  const [x, before] = [torch.ones(length, 2), torch.memory().heap_bytes];
  expect_close(attention(x, x, x, { is_causal: true }).index(-1), [1, 1]);
  expect(torch.memory().heap_bytes - before).toBeLessThan(32 << 20);
});

test('a NaN score reaches only its own query', () => {
  const query = torch.tensor([[1], [NaN], [1], [1], [1]]);
  expect_close(attention(query, torch.ones(3, 1), torch.ones(3, 1)), [1, NaN, 1, 1, 1]);
});

test('dropout zeroes weights and scales the rest', () => {
  const zeros = torch.zeros(50, 1);
  const weights = attention(zeros, zeros, torch.ones(50).diag(), { dropout_p: 0.75 }).mul(50);
  expect(new Set(Array.from(weights.data(), Math.round))).toEqual(new Set([0, 4]));
  expect(Math.abs(weights.mean().item() - 1)).toBeLessThan(0.25);
});

test('merging the heads of split queries is a view, as in PyTorch', () => {
  const heads = torch.randn(2, 5, 3, 4).transpose(1, 2);
  expect(attention(heads, heads, heads).stride()).toEqual([60, 4, 12, 1]);
});

test.each(
  [1, 3, 5].flatMap((rows) => [
    [rows, false],
    [rows, true],
  ]),
)('a product of %i rows (transposed: %s) repeats exactly, and sees writes to its right side', (rows, is_transposed) => {
  const [left, right] = [torch.randn(rows, 19), is_transposed ? torch.randn(10, 19).t() : torch.randn(19, 10)];
  const first = left.matmul(right);
  for (let call = 0; call < 3; call += 1) expect(left.matmul(right).tolist()).toEqual(first.tolist());
  right.mul_(2);
  expect_close(left.matmul(right), first.mul(2));
});

test('a right side that is used once leaves no packed copy', () => {
  const multiply = (right) => torch.ones(4, 512).matmul(right).dispose();
  const storage = torch.ones(48, 512, 512);
  const before = torch.memory().heap_bytes;
  for (const right of storage.unbind()) multiply(right);
  expect(torch.memory().heap_bytes - before).toBeLessThan(24 << 20);
  storage.dispose();
});
