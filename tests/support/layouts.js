// Makes a recorded tensor in each of the ways that the same elements can be stored.
import * as torch from 'torchlet';

import { count_of, name_of } from './cases.js';

/** Ops whose answer depends on their input's strides. */
const SEES_STRIDES = /^(as_strided.*|view|view_as|view_as_complex|stride|is_contiguous|storage_offset|resize.*)$/;

/** Fills the gaps of a strided tensor, so that reading one shows. */
const GAP = { float32: NaN, complex64: NaN, bool: 1 };
const INTEGER_GAP = 77;

const contiguous = ({ data, shape, dtype }) => torch.tensor(data, { shape, dtype });

function strided(input) {
  const { shape, dtype } = input;
  const pairs = torch.full([...shape, 2], GAP[dtype] ?? INTEGER_GAP, { dtype });
  return pairs.select(-1, 1).copy_(contiguous(input));
}

function transposed(input) {
  const reversed = input.shape.map((_, dim) => input.shape.length - 1 - dim);
  return contiguous(input).permute(reversed).contiguous().permute(reversed);
}

/** A convolution that multiplies each channel by one leaves the elements as they are, stored channels-last. */
function channels_last(input) {
  const [batch, channels] = input.shape;
  const rows = contiguous(input).view(batch, channels, -1);
  return torch.conv1d(rows, torch.ones(channels, 1, 1), { groups: channels }).view(input.shape);
}

const survives_convolution = (value) => Number.isFinite(value) && !Object.is(value, -0);

const LAYOUTS = {
  contiguous: { make: contiguous, suits: () => true },
  strided: { make: strided, suits: ({ shape }) => count_of(shape) > 1 && shape.length < 12 },
  transposed: { make: transposed, suits: ({ shape }) => shape.filter((size) => size > 1).length > 1 },
  channels_last: {
    make: channels_last,
    suits: ({ shape, dtype, data }) =>
      dtype === 'float32' && shape.length >= 3 && data.length > 1 && data.every(survives_convolution),
  },
};

const can_move = (inputs, index) => 'data' in inputs[index] && !inputs.some(({ base }) => base === index);

/** The layouts that change how at least one of a case's inputs is stored, and `contiguous`. */
export function layouts_of({ target, inputs, error }) {
  if (error) return ['contiguous'];
  const others = SEES_STRIDES.test(name_of(target)) ? ['channels_last'] : ['strided', 'transposed', 'channels_last'];
  const changes = (layout) => inputs.some((input, index) => can_move(inputs, index) && LAYOUTS[layout].suits(input));
  return ['contiguous', ...others.filter(changes)];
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
