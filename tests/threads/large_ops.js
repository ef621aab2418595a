// Work that is large enough to be shared between threads, with sizes that do not divide evenly.

/** A few sums of each result, weighted by position, so that a range that is skipped or misplaced shows. */
export function run_large_ops(torch) {
  const { nn } = torch;
  const F = nn.functional;
  torch.manual_seed(7);
  const image = torch.randn(2, 37, 45, 51);
  const tokens = torch.randn(3, 131, 96);

  const work = {
    linear: () => new nn.Linear(96, 301).forward(tokens),
    one_row: () => new nn.Linear(1031, 2053).forward(torch.randn(1, 1031)),
    deep_rows: () => new nn.Linear(1031, 301).forward(torch.randn(9, 1031)),
    int8: () => torch.quantize_dynamic(new nn.Linear(96, 301)).forward(tokens),
    int8_gru: () => torch.quantize_dynamic(new nn.GRU(96, 150, { bidirectional: true })).forward(tokens)[0],
    one_head: () => F.scaled_dot_product_attention(...Array(3).fill(tokens.view(1, -1, 96)), { is_causal: true }),
    matmul: () => tokens.matmul(tokens.transpose(1, 2)),
    convolution: () => new nn.Conv2d(37, 43, 3, { padding: 1 }).forward(image),
    one_block: () => new nn.Conv2d(150, 75, 3).forward(torch.randn(1, 150, 9, 9)),
    few_channels: () => new nn.Conv1d(2, 3, 9).forward(torch.randn(1, 2, 30_011)),
    few_outputs: () => new nn.Conv2d(37, 3, 3, { stride: 2 }).forward(image),
    strided: () => new nn.Conv2d(37, 43, 5, { stride: 2 }).forward(image),
    pointwise: () => new nn.Conv2d(37, 70, 1).forward(image),
    depthwise: () => new nn.Conv2d(37, 37, 3, { groups: 37 }).forward(image),
    transposed: () => new nn.ConvTranspose2d(37, 11, 4, { stride: 2 }).forward(image),
    transformer: () => new nn.TransformerEncoderLayer(96, 6, 200, { batch_first: true }).forward(tokens),
    lstm: () => new nn.LSTM(96, 150, { bidirectional: true }).forward(tokens.transpose(0, 1))[0],
    pooling: () => F.max_pool2d(image, 3, 2),
    resizing: () => F.interpolate(image, { scale_factor: 1.7, mode: 'bilinear' }),
    softmax: () => image.softmax(1),
    layer_norm: () => F.layer_norm(image, [51]),
    long_batch: () => image.matmul(image.transpose(2, 3)),
    nearest: () => F.interpolate(image, { scale_factor: 1.7 }),
    group_norm: () => F.group_norm(image.contiguous({ memory_format: 'channels_last' }), 1),
    batch_norm: () => new nn.BatchNorm2d(37).forward(image),
    sums: () => image.amax(2),
    elementwise: () => F.gelu(image).mul(image).permute(3, 1, 2, 0).contiguous(),
  };
  const results = Object.entries(work).map(([name, run]) => {
    const values = run().data();
    const weighted = (rate) => values.reduce((sum, value, at) => sum + value * Math.sin(rate * at), 0);
    return [name, [0.37, 1.9].map((rate) => weighted(rate) / Math.sqrt(values.length))];
  });
  return { threads: torch.runtime().threads, results: Object.fromEntries(results) };
}
