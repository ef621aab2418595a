from row import given, layer

ROWS = [
    layer("max 2 x 2, 8 x 8 x 8", "nn.MaxPool2d", 2)(given(1, 8, 8, 8)),
    layer("max 3 x 3, 64 x 112 x 112", "nn.MaxPool2d", 3, 2, 1)(given(1, 64, 112, 112)),
    layer("max 1-d, 64 x 4000", "nn.MaxPool1d", 4)(given(1, 64, 4000)),
    layer("max with indices, 32 x 56 x 56", "nn.MaxPool2d", 2, return_indices=True)(given(1, 32, 56, 56)),
    layer("average 2 x 2, 128 x 56 x 56", "nn.AvgPool2d", 2)(given(1, 128, 56, 56)),
    layer("average 3 x 3, 192 x 28 x 28", "nn.AvgPool2d", 3, 1, 1)(given(1, 192, 28, 28)),
    layer("global average, 512 x 7 x 7", "nn.AdaptiveAvgPool2d", 1)(given(1, 512, 7, 7)),
    layer("global max, 512 x 7 x 7", "nn.AdaptiveMaxPool2d", 1)(given(1, 512, 7, 7)),
]
