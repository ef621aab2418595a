// Masks. One query attends to two keys with equal scores, whose values are 1 and 3.
import * as torch from 'torchlet';
import { test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { with_parameters } from './support.js';

const { nn } = torch;

const inputs = () => [torch.zeros(1, 1), torch.zeros(2, 1), torch.tensor([[1], [3]])];

const attend = (mask) => nn.functional.scaled_dot_product_attention(...inputs(), torch.tensor([mask]));

function attend_with_layer(options, out_bias = 0) {
  const identities = { in_proj_weight: [1, 1, 1], 'out_proj.weight': [1], 'out_proj.bias': [out_bias] };
  return with_parameters(new nn.MultiheadAttention(1, 1), identities).forward(...inputs(), options)[0];
}

/** Adds to each position the first feature's attention-weighted mean, after a norm that makes that feature ±1. */
function averaging_layer() {
  const layer = new nn.TransformerEncoderLayer(2, 1, 1, { batch_first: true, norm_first: true });
  return with_parameters(layer, {
    'norm1.weight': [1, 1],
    'self_attn.in_proj_weight': [0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0],
    'self_attn.out_proj.weight': [1, 0, 0, 0],
  });
}

const two_positions = () => torch.tensor([10, 0, 0, 10], { shape: [1, 2, 2] });

test('true attends in scaled_dot_product_attention, and blocks in MultiheadAttention', () => {
  expect_close(attend([true, false]), [1]);
  expect_close(attend_with_layer({ attn_mask: torch.tensor([[true, false]]) }), [3]);
  expect_close(attend_with_layer({ key_padding_mask: torch.tensor([true, false]) }), [3]);
});

test('scaled_dot_product_attention gives 0 for a fully masked row', () => {
  expect_close(attend([false, false]), [0]);
  expect_close(attend([-Infinity, -Infinity]), [0]);
});

test.each([false, true])('a fully masked row is 0 before out_proj, with need_weights %s', (need_weights) => {
  expect_close(attend_with_layer({ attn_mask: torch.tensor([[true, true]]), need_weights }, 5), [5]);
});

test('plain softmax of nothing but -Infinity is NaN', () => {
  expect_close(torch.tensor([-Infinity, -Infinity]).softmax(0), [NaN, NaN]);
});

test('a float mask is added to the scores', () => {
  const mask = torch.tensor([0, -1, -1, 0], { shape: [2, 2] });
  const mean = Math.tanh(0.5); // The softmax of [0, -1], times [1, -1].
  expect_close(averaging_layer().forward(two_positions(), mask), [10 + mean, 0, -mean, 10]);
});

test('TransformerEncoder computes padded positions instead of zeroing them', () => {
  const encoder = new nn.TransformerEncoder(averaging_layer(), 1);
  const src_key_padding_mask = torch.tensor([[false, true]]);
  expect_close(encoder.forward(two_positions(), { src_key_padding_mask }), [11, 0, 1, 10]);
});
