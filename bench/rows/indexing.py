from row import fixed, given, layer, op

ROWS = [
    op("cat 2 of 1 x 64", "cat", [given(1, 64), given(1, 64)], 1),
    op("cat 2 of 64 x 64 x 56", "cat", [given(64, 64, 56), given(64, 64, 56)], 2),
    op("stack 2 of 257 x 100, last", "stack", [given(257, 100), given(257, 100)], -1),
    op("flip 512 x 512, last", "flip", given(512, 512), [1]),
    op("roll 512 x 512", "roll", given(512, 512), 7, 1),
    op("repeat 256 x 64 by 4 x 4", "Tensor.repeat", given(256, 64), 4, 4),
    op("triu 512 x 512", "triu", given(512, 512)),
    op("index_select 4 of 8 x 16", "index_select", given(8, 16), 0, fixed(4, below=8)),
    op("index_select 512 x 512, last", "index_select", given(512, 512), 1, fixed(512, below=512)),
    op("gather 512 x 512, last", "gather", given(512, 512), 1, fixed(512, 512, below=512)),
    op("scatter_add 512 x 512, last", "scatter_add", given(512, 512), 1, fixed(512, 512, below=512), given(512, 512)),
    op("masked_select 512 x 512", "masked_select", given(512, 512), given(512, 512, is_mask=True)),
    op("nonzero 512 x 512", "nonzero", given(512, 512, is_mask=True)),
    layer("Embedding 128 of 5000 x 384", "nn.Embedding", 5000, 384)(given(128, below=5000)),
]
