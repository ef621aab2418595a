from row import given, layer, op

ROWS = [
    layer("nearest, 8 x 8 x 8 doubled", "nn.Upsample", scale_factor=2)(given(1, 8, 8, 8)),
    layer("nearest, 64 x 40 x 40 doubled", "nn.Upsample", scale_factor=2)(given(1, 64, 40, 40)),
    layer("bilinear, 64 x 40 x 40 doubled", "nn.Upsample", scale_factor=2, mode="bilinear")(given(1, 64, 40, 40)),
    layer("bilinear, 480 x 640 to 224 x 224", "nn.Upsample", 224, mode="bilinear")(given(1, 3, 480, 640)),
    layer("bicubic, 3 x 64 x 64 doubled", "nn.Upsample", scale_factor=2, mode="bicubic")(given(1, 3, 64, 64)),
    op("grid_sample, 3 x 96 x 96", "nn.functional.grid_sample", given(1, 3, 96, 96), given(1, 96, 96, 2)),
    layer("pixel shuffle, 48 x 64 x 64", "nn.PixelShuffle", 2)(given(1, 48, 64, 64)),
    layer("zero padding, 8 x 8 x 8", "nn.ZeroPad2d", 1)(given(1, 8, 8, 8)),
    layer("reflection padding, 64 x 56 x 56", "nn.ReflectionPad2d", 1)(given(1, 64, 56, 56)),
    layer("unfold, 8 x 1 x 33", "nn.Unfold", (1, 3), padding=(0, 1))(given(1, 8, 1, 33)),
    layer("unfold, 16 x 56 x 56", "nn.Unfold", 3, padding=1)(given(1, 16, 56, 56)),
]
