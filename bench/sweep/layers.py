"""Random layers, and ops on feature maps. Each function draws one row of its family."""

import math

from row import Row, given, layer, op
from sweep.dice import Dice

F = "nn.functional."
MOST_MULTIPLY_ADDS = 100_000_000


def convolution(dice: Dice) -> Row:
    rank, is_transposed = dice.pick(1, 1, 2, 2, 2, 2, 3), dice.chance(0.25)
    kernel = [dice.pick(*[(1, 2, 3, 3, 4, 5, 7, 16, 31), (1, 1, 2, 3, 3, 3, 4, 5, 7), (1, 3)][rank - 1])] * rank
    if dice.chance(0.15):
        kernel[0] = 1
    stride, dilation = dice.pick((1, 1), (1, 1), (1, 1), (2, 1), (2, 1), (dice.randint(3, 4), 1), (1, dice.size(2, 6)))
    groups, inputs, outputs = dice.pick(
        *[(1, dice.width(1, 256), dice.width(1, 256))] * 3,
        (dice.width(2, 512), 1, dice.pick(1, 1, 1, 2)),
        (dice.size(2, 32), dice.size(1, 16), dice.size(1, 16)),
    )
    reach = (max(kernel) - 1) * dilation
    padding = [dice.pick(0, 1, 1) * (size - 1) * dilation // 2 for size in kernel]
    growth = max(1, outputs * (stride**rank if is_transposed else 1) // inputs)
    most = min(1_000_000 // growth, MOST_MULTIPLY_ADDS // outputs // math.prod(kernel))
    shape = dice.feature_map(rank, reach + 1, max(most, 100), groups * inputs)
    options = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups, "bias": dice.chance(0.8)}
    if not is_transposed and dice.chance(0.1):
        options["padding_mode"] = dice.pick("reflect", "replicate")
    name = f"nn.Conv{'Transpose' * is_transposed}{rank}d"
    return layer("", name, groups * inputs, groups * outputs, kernel, **options)(dice.image(shape))


def linear(dice: Dice) -> Row:
    inputs, outputs = dice.width(1, 2048), dice.width(1, 2048)
    rows = dice.size(1, min(MOST_MULTIPLY_ADDS // inputs // outputs, 500_000 // max(inputs, outputs)))
    shape = (*dice.split(rows, dice.randint(1, 2), least=1), inputs)
    return layer("", "nn.Linear", inputs, outputs, bias=dice.chance(0.8))(dice.operand(shape, [0]))


def attention(dice: Dice) -> Row:
    batch, heads, depth = dice.pick(1, 1, 2, 7), dice.size(1, 12), dice.width(4, 96)
    most = int((MOST_MULTIPLY_ADDS / 4 / batch / heads / max(depth, 32)) ** 0.5)
    keys = dice.size(2, most)
    queries = dice.pick(keys, keys, 1, dice.size(1, most))
    options = dice.pick({}, {"is_causal": True}, {"attn_mask": given(queries, keys)})
    query, key = dice.laid_out((batch, heads, queries, depth)), dice.laid_out((batch, heads, keys, depth))

    width = heads * min(depth, 32)
    tokens = given(batch, min(keys, 64), width)
    block = {"batch_first": True, "norm_first": dice.chance(0.5), "activation": dice.pick("relu", "gelu")}
    return dice.pick(
        *[op("", F + "scaled_dot_product_attention", query, key, key, **options)] * 3,
        layer("", "nn.MultiheadAttention", width, heads, batch_first=True)(tokens, tokens, tokens),
        layer("", "nn.TransformerEncoderLayer", width, heads, 2 * width, **block)(tokens),
        layer("", "nn.TransformerDecoderLayer", width, heads, 2 * width, **block)(tokens, tokens),
    )


def recurrent(dice: Dice) -> Row:
    kind, inputs, width = dice.pick("LSTM", "GRU", "RNN"), dice.width(1, 300), dice.width(2, 300)
    batch = dice.pick(1, dice.size(1, 40))
    if dice.chance(0.2):
        return layer("", f"nn.{kind}Cell", inputs, width)(dice.laid_out((batch, inputs)))
    steps = dice.size(1, max(1, min(200, MOST_MULTIPLY_ADDS // 16 // batch // width // (inputs + width))))
    options = {"num_layers": dice.pick(1, 1, 2), "bidirectional": dice.chance(0.4), "batch_first": dice.chance(0.5)}
    shape = (batch, steps, inputs) if options["batch_first"] else (steps, batch, inputs)
    return layer("", f"nn.{kind}", inputs, width, **options)(dice.laid_out(shape))


def normalization(dice: Dice) -> Row:
    rank = dice.pick(1, 2, 2, 3)
    shape, rows = dice.feature_map(rank, 2), dice.shape(2)
    channels, x = shape[1], dice.image(shape)
    groups = dice.choice([count for count in range(1, channels + 1) if channels % count == 0])
    last = list(rows[-dice.pick(1, 1, 1, 2) :])
    return dice.pick(
        *[layer("", f"nn.BatchNorm{rank}d", channels)(x), layer("", "nn.GroupNorm", groups, channels)(x)] * 2,
        *[layer("", "nn.LayerNorm", last)(dice.operand(rows, range(len(rows) - len(last))))] * 3,
        layer("", "nn.BatchNorm1d", rows[1])(dice.laid_out(rows[:2])),
        layer("", f"nn.InstanceNorm{rank}d", channels, affine=True)(x),
        layer("", "nn.LocalResponseNorm", dice.pick(3, 5))(dice.image(dice.feature_map(2, most=200_000))),
        layer("", "nn.PReLU", channels)(x),
    )


def pooling(dice: Dice) -> Row:
    rank = dice.pick(1, 2, 2, 2, 3)
    kernel = dice.pick(2, 2, 3, 3, dice.size(2, (32, 9, 3)[rank - 1]))
    window = (kernel, dice.pick(kernel, 2, 1), dice.pick(0, kernel // 2))
    # The export of a pool holds only for sizes with one remainder.
    x = dice.image(dice.feature_map(rank, 2 * kernel, 500_000), may_vary=False)
    shape = dice.feature_map(rank, 6)
    # ONNX has adaptive pooling only to sizes that divide the input's.
    size = dice.pick(1, 1, 2, 3)
    divisible = dice.laid_out((*shape[:2], *(side // size * size for side in shape[2:])))
    return dice.pick(
        *[layer("", f"nn.MaxPool{rank}d", *window, dice.pick(1, 1, 1, 2), ceil_mode=dice.chance(0.2))(x)] * 3,
        *[layer("", f"nn.AvgPool{rank}d", *window, count_include_pad=dice.chance(0.7))(x)] * 3,
        *[layer("", f"nn.Adaptive{dice.pick('Avg', 'Avg', 'Max')}Pool{rank}d", size)(divisible)] * 2,
        layer("", f"nn.MaxPool{rank}d", *window, return_indices=True)(x),
        layer("", f"nn.LPPool{min(rank, 2)}d", 2, kernel)(
            dice.image(dice.feature_map(min(rank, 2), kernel, 500_000), may_vary=False)
        ),
    )


def resizing(dice: Dice) -> Row:
    rank = dice.pick(1, 2, 2, 2, 3)
    scale = dice.pick(2, 2, 3, 4, 0.5, round(dice.uniform(0.3, 2.5), 2))
    shape = dice.feature_map(rank, most=int(500_000 / max(scale, 1) ** rank))
    smooth = ("linear", dice.pick("bilinear", "bilinear", "bicubic"), "trilinear")[rank - 1]
    mode = dice.pick({"mode": "nearest"}, {"mode": smooth, "align_corners": dice.chance(0.3)})
    size = [max(2, int(side * scale)) for side in shape[2:]]

    batch, channels, *sides = image = dice.feature_map(2, most=100_000)
    sampling = {"mode": dice.pick("bilinear", "nearest"), "padding_mode": dice.pick("zeros", "border")}
    grid, factor = given(batch, *sides, 2), dice.randint(2, 4)
    blocks = dice.laid_out((batch, channels * factor**2, math.prod(sides)))
    return dice.pick(
        *[op("", F + "interpolate", dice.image(shape), size, **mode)] * 5,
        op("", F + "grid_sample", dice.laid_out(image), grid, align_corners=False, **sampling),
        op("", F + "pixel_shuffle", dice.image((batch, channels * factor**2, *sides)), factor),
        op("", F + "pixel_unshuffle", dice.laid_out((batch, channels, *(side * factor for side in sides))), factor),
        op("", F + "unfold", dice.laid_out(image), factor, 1, dice.pick(0, 1), dice.pick(1, factor)),
        op("", F + "fold", blocks, [side + factor - 1 for side in sides], factor),
    )


def padding(dice: Dice) -> Row:
    rank = dice.pick(1, 2, 2, 3)
    amounts = [dice.randint(0, 3) for _ in range(2 * rank)]
    mode = dice.pick("constant", "constant", "reflect", "replicate", "circular")
    return op("", F + "pad", dice.image(dice.feature_map(rank, most=700_000)), amounts, mode)
