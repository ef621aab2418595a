from row import fixed, given, layer, op

SDPA = "nn.functional.scaled_dot_product_attention"
ENCODER_LAYER = layer("TransformerEncoderLayer 128 x 384", "nn.TransformerEncoderLayer", 384, 12, 1536)

ROWS = [
    op("matmul 4 x 8 x 4", "matmul", given(4, 8), given(8, 4)),
    op("matmul 256 x 256 x 256", "matmul", given(256, 256), given(256, 256)),
    op("matmul 1 x 512 x 512", "matmul", given(1, 512), given(512, 512)),
    op("matmul 1 x 768 x 3072, fixed", "matmul", given(1, 768), fixed(768, 3072)),
    op("matmul 64 x 512 x 512, fixed", "matmul", given(64, 512), fixed(512, 512)),
    op("bmm 12 of 128 x 32 x 128", "bmm", given(12, 128, 32), given(12, 32, 128)),
    op("bmm 1000 of 4 x 4 x 4", "bmm", given(1000, 4, 4), given(1000, 4, 4)),
    op("einsum bqhd,bkhd to bhqk", "einsum", "bqhd,bkhd->bhqk", given(1, 128, 8, 64), given(1, 128, 8, 64)),
    op("attention 12 x 16 x 32", SDPA, *[given(1, 12, 16, 32)] * 3),
    op("attention 12 x 128 x 32", SDPA, *[given(1, 12, 128, 32)] * 3),
    op("attention 4 x 512 x 64, causal", SDPA, *[given(1, 4, 512, 64)] * 3, is_causal=True),
    op("attention 8 x 1 over 256 x 64", SDPA, given(1, 8, 1, 64), *[given(1, 8, 256, 64)] * 2),
    layer("MultiheadAttention 8 x 32", "nn.MultiheadAttention", 32, 4)(*[given(8, 1, 32)] * 3),
    layer("TransformerEncoderLayer 16 x 64", "nn.TransformerEncoderLayer", 64, 4, 256)(given(16, 1, 64)),
    ENCODER_LAYER(given(128, 1, 384)),
]
