// Makes a recorded tensor in each of the ways that the same elements can be stored.
import * as torch from 'torchlet';

import { count_of, name_of } from './cases.js';

/** Ops whose answer depends on their input's strides. */
const SEES_STRIDES =
  /^(as_strided.*|view|view_as|view_as_complex|(sym_)?(stride|is_contiguous|storage_offset)|resize.*)$/;

/** Fills the gaps of a strided tensor, so that reading one shows. */
const GAP = { float32: NaN, complex64: NaN, bool: 1 };
const FINITE_GAP = 77;

const contiguous = ({ data, shape, dtype }) => torch.tensor(data, { shape, dtype });

function strided(input) {
  const { shape, dtype } = input;
  const pairs = torch.full([...shape, 2], GAP[dtype] ?? FINITE_GAP, { dtype });
  return pairs.select(-1, 1).copy_(contiguous(input));
}

function transposed(input) {
  const reversed = input.shape.map((_, dim) => input.shape.length - 1 - dim);
  return contiguous(input).permute(reversed).contiguous().permute(reversed);
}

/** A convolution that multiplies each channel by one leaves the elements as they are, stored channels-last. */
function convolved(tensor) {
  const [batch, channels] = tensor.shape;
  const rows = tensor.reshape(batch, channels, -1);
  return torch.conv1d(rows, torch.ones(channels, 1, 1), { groups: channels }).view(tensor.shape);
}

/** Some channels of a convolution's result, as `chunk` gives them. */
function channels_last_part(input) {
  const tensor = contiguous(input);
  const margin = torch.full_like(tensor.narrow(1, 0, 1), FINITE_GAP);
  return convolved(torch.cat([margin, tensor, margin], 1)).narrow(1, 1, tensor.size(1));
}

/** A convolution's result with its channels moved to the end, as a linear or recurrent layer takes it. */
const channels_last_moved = (input) => convolved(contiguous(input).movedim(-1, 1)).movedim(1, -1);

const survives_convolution = (value) => Number.isFinite(value) && !Object.is(value, -0);

const can_convolve = ({ shape, dtype, data }) =>
  dtype === 'float32' && shape.length >= 3 && data.length > 1 && data.every(survives_convolution);

/** Those with `has_own_strides` look contiguous from outside. */
export const LAYOUTS = {
  contiguous: { make: contiguous, suits: () => true, has_own_strides: true },
  strided: { make: strided, suits: ({ shape }) => count_of(shape) > 1 && shape.length < 12 },
  transposed: { make: transposed, suits: ({ shape }) => shape.filter((size) => size > 1).length > 1 },
  channels_last: { make: (input) => convolved(contiguous(input)), suits: can_convolve, has_own_strides: true },
  channels_last_part: { make: channels_last_part, suits: can_convolve },
  channels_last_moved: { make: channels_last_moved, suits: can_convolve },
};

const can_move = (inputs, index) => 'data' in inputs[index] && !inputs.some(({ base }) => base === index);

/** The layouts that change how at least one of a case's inputs is stored, and `contiguous`. */
export function layouts_of({ target, inputs, error }) {
  if (error) return ['contiguous'];
  const sees_strides = SEES_STRIDES.test(name_of(target));
  const is_useful = ({ suits, has_own_strides }) =>
    (has_own_strides || !sees_strides) && inputs.some((input, index) => can_move(inputs, index) && suits(input));
  return Object.keys(LAYOUTS).filter((name) => name === 'contiguous' || is_useful(LAYOUTS[name]));
}

/** A case's tensors. Views keep the strides that they had in PyTorch. */
export function make_inputs(inputs, layout) {
  const { make, suits } = LAYOUTS[layout];
  const tensors = [];
  for (const [index, input] of inputs.entries()) {
    if (input.view) tensors.push(tensors[input.base].as_strided(...input.view));
    else tensors.push(can_move(inputs, index) && suits(input) ? make(input) : contiguous(input));
  }
  return tensors;
}
