const of_every_rank = (name) => [1, 2, 3].map((rank) => `${name}${rank}d`);

export default [
  {
    kind: 'refused',
    names: [...of_every_rank('conv'), ...of_every_rank('conv_transpose'), 'local_response_norm'],
    message: /must have dtype float32, got int64/,
    reason: 'Convolutions and `local_response_norm` do not take integers.',
  },
  {
    kind: 'refused',
    names: ['batch_norm'],
    message: /got shape \[0\]/,
    reason: '`batch_norm` needs a dimension of channels even in an empty input.',
  },
  {
    kind: 'value',
    names: ['interpolate'],
    call: /, 1\].*antialias=true/,
    reason: 'Antialiasing to a width of 1 resizes the height too. PyTorch repeats the first row.',
  },
  {
    kind: 'value',
    names: ['grid_sample'],
    call: /NaN/,
    reason:
      "With `'border'` or `'reflection'`, a coordinate that is NaN, or an infinite one that is reflected, reads the " +
      'start of its axis. PyTorch does so in an image, but reads the end in a volume.',
  },
  {
    kind: 'signature',
    names: [
      ...of_every_rank('max_pool'),
      ...of_every_rank('adaptive_max_pool'),
      'fractional_max_pool2d',
      'fractional_max_pool3d',
    ],
    message: /return_indices defaults to false/,
    reason:
      'A pool has a second overload in which `return_indices` is required, so that its result is typed as a pair.',
  },
];
