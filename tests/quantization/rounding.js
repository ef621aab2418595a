// What int8 should give, in plain arithmetic.
import * as torch from 'torchlet';
import { nn } from 'torchlet';

/** Each row as dynamic quantization sees it: in 255 steps over its range and zero. */
export function rounded_rows(input) {
  const least = input.amin(-1, true).clamp({ max: 0 });
  const step = input.amax(-1, true).clamp(0).div(255).sub(least.div(255));
  const zero = least.div(step).round().neg();
  return input.mul(step.reciprocal()).round().add(zero).clamp(0, 255).sub(zero).mul(step);
}

/** Each row in 127 steps up to its largest magnitude. */
export function rounded_weight(weight) {
  const step = weight.abs().amax(1, true).div(127);
  return weight.mul(step.reciprocal()).round().mul(step);
}

export const int8_linear = (input, weight, bias) =>
  nn.functional.linear(rounded_rows(input), rounded_weight(weight), bias);

/** The largest difference, as a share of the largest expected value. */
export const error_of = (actual, expected) => actual.sub(expected).abs().max().div(expected.abs().max()).item();

export const int8_keys = (module) =>
  Object.entries(module.state_dict()).flatMap(([key, tensor]) => (tensor.dtype === 'int8' ? [key] : []));

/** Repeatable values that need no generator. */
export const wave = (...shape) =>
  torch
    .arange(shape.reduce((count, size) => count * size, 1))
    .mul(1.7)
    .sin()
    .view(shape);
