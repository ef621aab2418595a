// Where an ATen call in an exported program differs on purpose, beyond how the same op differs when it is called
// directly. `overloads` matches names such as `add.Tensor`, and `message` the failure. One that never applies is a failure.
export const ATEN_DIFFERENCES = [
  {
    overloads: /dropout|_norm|attention|rrelu|lstm|gru|rnn/,
    message: /exported in training mode/,
    reason: 'A call that drops elements or updates running statistics is refused at load: export in eval mode.',
  },
  {
    overloads: /^convolution\./,
    message: /must have dtype float32, got int64/,
    reason: '`convolution` does not take integers.',
  },
  {
    overloads: /embedding_bag/,
    message: /result\.1 is not a tensor/,
    reason:
      'The last three results of `embedding_bag` and `_embedding_bag`, which serve the backward pass, are `null`.',
  },
  {
    overloads: /^(_linalg_svd\.|linalg_\w+\.(ord_str|str_ord))/,
    message: /does not support/,
    call: /svd|"nuc"/,
    reason: "There is no singular value decomposition. The only norm of matrices is `'fro'`.",
  },
];

/** The core overloads that are refused at load, and why. */
export const ABSENT_FROM_CORE = {
  'atan2.out': 'No op takes `out`. `run_decompositions()` turns such a call into the plain one.',
};
