from row import given, layer

ROWS = [
    layer("1-d, 16 to 16, 33 steps", "nn.Conv1d", 16, 16, 3, padding=1)(given(1, 16, 33)),
    layer("1-d, 80 to 256, 500 steps", "nn.Conv1d", 80, 256, 3, padding=1)(given(1, 80, 500)),
    layer("1-d, one filter of 101, 16000 steps", "nn.Conv1d", 1, 1, 101)(given(1, 1, 16000)),
    layer("1 x 1, 24 to 16, 1 x 33", "nn.Conv2d", 24, 16, 1)(given(1, 24, 1, 33)),
    layer("1 x 1, 96 to 24, 56 x 56", "nn.Conv2d", 96, 24, 1)(given(1, 96, 56, 56)),
    layer("3 x 3, 64 to 64, 56 x 56", "nn.Conv2d", 64, 64, 3, padding=1)(given(1, 64, 56, 56)),
    layer("3 x 3, 512 to 512, 7 x 7", "nn.Conv2d", 512, 512, 3, padding=1)(given(1, 512, 7, 7)),
    layer("3 x 3, 3 to 32, stride 2, 224 x 224", "nn.Conv2d", 3, 32, 3, 2, 1)(given(1, 3, 224, 224)),
    layer("3 x 3, 32 to 3, 64 x 64", "nn.Conv2d", 32, 3, 3, padding=1)(given(1, 32, 64, 64)),
    layer("3 x 3, 32 groups of 4, 28 x 28", "nn.Conv2d", 128, 128, 3, padding=1, groups=32)(given(1, 128, 28, 28)),
    layer("depthwise 3 x 3, 16, 3 x 33", "nn.Conv2d", 16, 16, 3, padding=(0, 1), groups=16)(given(1, 16, 3, 33)),
    layer("depthwise 3 x 3, 144, 56 x 56", "nn.Conv2d", 144, 144, 3, padding=1, groups=144)(given(1, 144, 56, 56)),
    layer("depthwise 7 x 7, 96, 28 x 28", "nn.Conv2d", 96, 96, 7, padding=3, groups=96)(given(1, 96, 28, 28)),
    layer("3-d, 16 to 16, 8 x 16 x 16", "nn.Conv3d", 16, 16, 3, padding=1)(given(1, 16, 8, 16, 16)),
    layer("transposed, 16 to 2, 1 x 65", "nn.ConvTranspose2d", 16, 2, (1, 5), (1, 2), (0, 2))(given(1, 16, 1, 65)),
    layer("transposed 4 x 4, 64 to 32, 32 x 32", "nn.ConvTranspose2d", 64, 32, 4, 2, 1)(given(1, 64, 32, 32)),
    layer("transposed depthwise, 64, 500 steps", "nn.ConvTranspose1d", 64, 64, 12, 2, groups=64)(given(1, 64, 500)),
]
