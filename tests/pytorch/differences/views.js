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
      'A float that no int64 can hold converts as the nearest int64 does, and NaN as 0. ' +
      "PyTorch's result depends on the processor.",
  },
];
