"""Random calls of the ops that treat all dimensions alike. Each function draws one row of its family."""

import math
from typing import Any

from row import Row, fixed, given, op
from sweep.dice import Dice, permuted, resized

F = "nn.functional."


def integers(dice: Dice) -> dict[str, Any]:
    return {"below": 100, "dtype": dice.pick("int64", "int64", "int32", "uint8")}


def any_kind(dice: Dice) -> dict[str, Any]:
    return dice.pick({}, {}, {}, {}, integers(dice), {"is_mask": True})


def numbers(dice: Dice) -> dict[str, Any]:
    return dice.pick({}, {}, {}, {"below": 100, "dtype": dice.pick("int64", "int32")})


def unary(dice: Dice) -> Row:
    shape = dice.shape()
    x, positive = (dice.operand(shape, range(len(shape)), is_positive=flag) for flag in (False, True))
    activations = "relu relu6 gelu silu mish elu selu celu leaky_relu hardswish hardsigmoid hardtanh softplus softsign"
    activations += " logsigmoid tanhshrink hardshrink softshrink"
    functions = "exp sin cos tan atan erf tanh sigmoid floor ceil round neg abs sign square isnan isinf"
    return dice.pick(
        *[op("", F + dice.choice(activations.split()), x), op("", dice.choice(functions.split()), x)] * 3,
        op("", dice.pick("log", "log1p", "log2", "sqrt", "rsqrt", "reciprocal"), positive),
        op("", "pow", positive, dice.pick(2, 3, 0.5, -1, 0.3, 1.5)),
        op("", "clamp", dice.laid_out(shape, **numbers(dice)), 1, 50),
        op("", dice.pick("neg", "abs"), dice.laid_out(shape, **numbers(dice))),
        op("", F + "gelu", x, approximate="tanh"),
        op("", F + "glu", dice.laid_out(resized(shape, dim := dice.randrange(len(shape)), shape[dim] // 2 * 2)), dim),
    )


def binary(dice: Dice) -> Row:
    shape = dice.shape()
    other = dice.pick(shape, dice.broadcast(shape), dice.broadcast(shape))
    kind, mask = numbers(dice), {"is_mask": True}

    def pair(**own: Any) -> list:
        return dice.sample([dice.laid_out(shape, **own), dice.laid_out(other, **own)], 2)

    return dice.pick(
        *[op("", dice.pick("add", "sub", "mul", "maximum", "minimum"), *pair(**kind))] * 4,
        op("", dice.pick("add", "mul", "div", "gt"), dice.operand(shape, range(len(shape)), **kind), 3),
        op("", dice.pick("div", "div", "pow", "fmod", "remainder", "atan2"), *pair(is_positive=True)),
        op("", dice.pick("eq", "ne", "lt", "ge"), *pair(**kind)),
        op("", dice.pick("logical_and", "logical_or", "logical_xor"), *pair(**mask)),
        op("", "where", dice.laid_out(dice.pick(shape, other), **mask), *pair(**kind)),
        op("", "masked_fill", dice.laid_out(shape), given(*other, **mask), -5),
        op("", "mul", dice.laid_out(shape), dice.laid_out(other, **any_kind(dice))),
        op("", dice.pick("bitwise_and", "floor_divide"), dice.laid_out(shape, **integers(dice)), 6),
        op("", dice.pick("add", "maximum", "eq", "gt"), *pair(below=100, dtype="uint8")),
        op("", dice.pick("lerp", "addcmul"), *pair(), given(*other)),
    )


def reduction(dice: Dice) -> Row:
    shape = dice.shape()
    rank = len(shape)
    dim, dims = dice.randrange(rank), sorted(dice.sample(range(rank), dice.randint(1, rank)))
    x, whole = dice.operand(shape, range(rank)), dice.operand(shape, range(rank), **numbers(dice))
    keep = {"keepdim": dice.chance(0.5)}
    return dice.pick(
        *[op("", dice.pick("sum", "amax", "amin"), whole, dims, **keep)] * 3,
        *[op("", dice.pick("mean", "mean", "var", "std", "logsumexp"), x, dims, **keep)] * 3,
        *[op("", dice.pick("argmax", "argmin", "max", "min"), whole, dim, **keep)] * 2,
        op("", "linalg.vector_norm", x, dice.pick(1, 2), dims, **keep),
        op("", dice.pick("any", "all"), dice.laid_out(shape, is_mask=True), dim),
        op("", "cumsum", whole, dim),
        op("", F + "pairwise_distance", dice.laid_out(shape), dice.laid_out(shape)),
        op("", F + "normalize", x, dim=dim),
        op("", F + "cosine_similarity", dice.laid_out(shape), dice.laid_out(shape), dim=dim),
    )


def softmax(dice: Dice) -> Row:
    shape = dice.shape()
    dim = dice.pick(-1, dice.randrange(len(shape)))
    return op("", dice.pick("softmax", "softmax", "log_softmax"), dice.operand(shape, range(len(shape))), dim)


def sorting(dice: Dice) -> Row:
    shape = dice.shape(most=200_000)
    dim = dice.pick(-1, dice.randrange(len(shape)))
    x = dice.laid_out(shape, **numbers(dice))
    return dice.pick(
        op("", "sort", x, dim, dice.chance(0.5)),
        *[op("", "topk", x, dice.size(1, min(shape[dim], 200)), dim, dice.chance(0.7))] * 2,
    )


def copying(dice: Dice) -> Row:
    shape, kind = dice.shape(2), any_kind(dice)
    rank = len(shape)
    dim, x = dice.randrange(rank), dice.laid_out(shape, **kind)
    pieces = [dice.laid_out(resized(shape, dim, dice.size(1, shape[dim])), **kind) for _ in range(dice.randint(2, 4))]
    small = dice.shape(2, most=100_000)
    return dice.pick(
        *[op("", "Tensor.contiguous", permuted(shape, dice.sample(range(rank), rank), **kind))] * 3,
        *[op("", "cat", pieces, dim)] * 3,
        op("", "stack", [dice.laid_out(small, **kind) for _ in range(dice.randint(2, 5))], dice.randint(0, len(small))),
        op("", "Tensor." + dice.pick("float", "float", "long", "int", "bool"), x),
        op("", "flip", x, [dim]),
        op("", "roll", x, dice.size(1, shape[dim] - 1), dim),
        op("", "Tensor.repeat", dice.laid_out(small, **kind), *(dice.pick(1, 1, 2, 3) for _ in small)),
        op("", "repeat_interleave", dice.laid_out(small), dice.randint(2, 6), dice.randrange(len(small))),
        op("", dice.pick("triu", "tril"), dice.laid_out(shape), dice.randint(-1, 1)),
    )


def indexing(dice: Dice) -> Row:
    shape = dice.shape(most=500_000)
    dim = dice.randrange(len(shape))
    x, size = dice.laid_out(shape, **any_kind(dice)), shape[dim]
    picked = resized(shape, dim, dice.size(1, size))
    table, width = dice.size(10, 5000), dice.width(1, 768)
    ids = dice.operand((dice.randint(1, 4), dice.size(1, 100_000 // width)), [1], below=table)
    return dice.pick(
        *[op("", "index_select", x, dim, fixed(dice.size(1, 2 * size), below=size))] * 2,
        *[op("", "gather", x, dim, given(*picked, below=size))] * 2,
        op("", "scatter_add", dice.laid_out(shape), dim, given(*picked, below=size), given(*picked)),
        op("", "scatter", dice.laid_out(shape), dim, given(*picked, below=size), 1.5),
        op("", "index_fill", dice.laid_out(shape), dim, fixed(dice.size(1, size), below=size), 0),
        op("", F + "embedding_bag", given(dice.size(1, 50), dice.size(1, 40), below=table), fixed(table, width)),
        op("", "masked_select", x, given(*shape, is_mask=True)),
        op("", "nonzero", dice.laid_out(shape, is_mask=True)),
        op("", F + "embedding", ids, fixed(table, width)),
        op("", F + "one_hot", given(dice.size(1, 200_000 // width), below=width), width),
    )


def product(dice: Dice) -> Row:
    rows, depth, columns = dice.size(1, 300), dice.width(1, 512), dice.width(1, 512)
    count = dice.size(1, max(1, min(2000, 500_000 // max(rows * depth, depth * columns, rows * columns))))
    batch = dice.split(count, dice.randint(1, 2), least=1)
    left, right = dice.laid_out((*batch, rows, depth)), dice.laid_out((*batch, depth, columns))
    count = math.prod(batch)
    return dice.pick(
        *[op("", "matmul", left, right)] * 3,
        op("", "matmul", left, dice.pick(fixed, given)(depth, columns)),
        op("", "matmul", dice.pick(fixed, given)(rows, depth), right),
        op("", "matmul", left, given(depth)),
        op("", "baddbmm", given(count, 1, columns), given(count, rows, depth), given(count, depth, columns)),
        op("", "einsum", "ibk,jbk->bij", given(rows, count, depth), given(columns, count, depth)),
        op("", "cdist", given(1, rows, depth), given(1, min(columns, 64), depth)),
    )


def fourier(dice: Dice) -> Row:
    size = dice.pick(64, 256, 320, 400, 512, 1024, 2048, dice.size(16, 600))
    signal = given(dice.pick(1, 1, 2), size + dice.size(1, 20_000))
    hop = size // dice.pick(2, 4)
    return op("", "stft", signal, size, hop, size, fixed(size), center=False, return_complex=False)
