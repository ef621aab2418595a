export default [
  {
    kind: 'value',
    call: /^Tensor\.add_\(float32\[3,3\]\/strides\[4,1\], float32\[3,3\]\/strides\[4,1\]\)/,
    reason:
      'An in-place op reads an operand that overlaps its target as it was before the call. PyTorch refuses, or ' +
      'gives a result that depends on the order of its loops.',
  },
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
