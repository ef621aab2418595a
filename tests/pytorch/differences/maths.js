export default [
  {
    kind: 'value',
    names: ['sort', 'argsort'],
    call: /sort\((uint8|bool)\[8000\]\)/,
    reason: 'Sorting is always stable. Unless asked to be, PyTorch leaves the order of equal elements open.',
  },
  {
    kind: 'value',
    names: ['layer_norm', 'group_norm', 'cosine_similarity'],
    call: /e\+30/,
    reason:
      'From about 1e19, where squares overflow `float32`, the norm layers and `cosine_similarity` give 0 or NaN. ' +
      "So do PyTorch's, but not always the same one, or from the same value on.",
  },
  {
    kind: 'accepted',
    message: /cannot be converted to type float without overflow/,
    call: /1e\+39/,
    reason: 'A number beyond `float32` becomes an infinity, even as an `alpha` or a slope, where PyTorch refuses it.',
  },
  {
    kind: 'value',
    names: ['embedding_bag'],
    call: /int64\[3\]\{0 1 3\}.*include_last_offset=true/,
    reason:
      'With `include_last_offset`, the last bag ends at that offset. If it is short of the input, PyTorch ends the ' +
      "bag there or at the input's end, depending on the mode and the table's strides.",
  },
  {
    kind: 'refused',
    names: ['norm'],
    message: /got 'nuc'/,
    reason: 'The nuclear norm needs a singular value decomposition, which Torchlet does not have.',
  },
  {
    kind: 'refused',
    names: ['logspace'],
    message: /dtype must be float32/,
    reason: '`logspace` computes in `float32`, which would round large integers, so it gives only that dtype.',
  },
  {
    kind: 'accepted',
    names: ['linspace', 'logspace'],
    call: /\(0, 3, 1\.0\)/,
    reason: 'JavaScript cannot tell `1.0` from `1`, so it is a valid number of steps.',
  },
  {
    kind: 'accepted',
    names: ['abs'],
    call: /abs_\(complex64/,
    reason: '`abs_` of a complex tensor stores the magnitudes in it, where PyTorch refuses.',
  },
  {
    kind: 'refused',
    names: ['hardtanh'],
    message: /min_val must not exceed max_val/,
    reason: '`hardtanh_` refuses crossed bounds, as `hardtanh` does in PyTorch too.',
  },
  {
    kind: 'refused',
    names: ['threshold'],
    message: /cannot write to an expanded tensor/,
    reason: 'No in-place op writes to an expanded tensor. PyTorch makes an exception for `threshold_`.',
  },
  {
    kind: 'signature',
    names: ['Hardtanh'],
    reason: 'The deprecated spellings `min_value` and `max_value` are left out.',
  },
  {
    kind: 'repr',
    names: ['Softplus', 'Softshrink'],
    call: /^nn\.\w+\(\d[,)]/,
    reason: 'An option that is a float prints as one, even if it was given as a whole number.',
  },
];
