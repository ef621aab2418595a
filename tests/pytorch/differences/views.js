export default [
  {
    kind: 'signature',
    names: ['einsum'],
    reason: "`einsum` takes an equation and its operands, but not PyTorch's lists of integers in place of an equation.",
  },
  {
    kind: 'value',
    names: ['long', 'int', 'byte', 'char'],
    call: /^Tensor\.\w+\(float32\[(\d+|128,128)\]/,
    reason:
      'A float beyond `int32` or `int64` gives the nearest one, and NaN gives 0; bytes wrap that `int64`. ' +
      "PyTorch's result depends on the processor.",
  },
];
