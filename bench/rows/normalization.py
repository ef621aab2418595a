from row import given, layer

ROWS = [
    layer("batch, 16 x 1 x 33", "nn.BatchNorm2d", 16)(given(1, 16, 1, 33)),
    layer("batch, 64 x 56 x 56", "nn.BatchNorm2d", 64)(given(1, 64, 56, 56)),
    layer("instance, 64 x 56 x 56", "nn.InstanceNorm2d", 64, affine=True)(given(1, 64, 56, 56)),
    layer("group, 128 x 32 x 32", "nn.GroupNorm", 32, 128)(given(1, 128, 32, 32)),
    layer("layer, 33 x 16", "nn.LayerNorm", 16)(given(33, 16)),
    layer("layer, 128 x 768", "nn.LayerNorm", 768)(given(128, 768)),
    layer("local response, 96 x 27 x 27", "nn.LocalResponseNorm", 5)(given(1, 96, 27, 27)),
]
