export default [
  {
    kind: 'signature',
    names: ['index', 'toString'],
    reason: "`x.index(...)` is Python's `x[...]`, and `x.toString()` is its `str(x)`.",
  },
  {
    kind: 'refused',
    message: /must be (an integer|a number)\b.*, got a tensor/,
    reason: 'Where Python takes a tensor of one element in place of a number, pass its `item()`.',
  },
  {
    kind: 'refused',
    message: /argument 'input' must be a tensor, got (-?\d|true|false|-?inf|nan)/i,
    reason: 'The first operand is a tensor: write `torch.add(2, x)` as `x.add(2)`.',
  },
  {
    kind: 'accepted',
    message: /TypeError: .* must be Tensor, not (int|float|bool)/,
    reason: 'Elementwise ops take a number for their second operand even where Python wants a tensor.',
  },
];
