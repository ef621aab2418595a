// The optimiser of exported programs makes ops that PyTorch does not have. People are shown what those stand for.

const LABELS = new Map([
  ['_fused_convolution', 'convolution with activation or add'],
  ['_add_clamp', 'add with clamp'],
  ['_add_layer_norm', 'add with layer_norm'],
  ['_linears', 'linear with its neighbours or gelu'],
  ['_number_beside', 'number to tensor'],
]);

export const op_label = (name: string): string => LABELS.get(name) ?? name;
