"""Inputs that span several of a kernel's blocks and leave a remainder. Most of op_db's fit in one."""

import itertools

import torch
from case import call, layer

SHAPES = [(1, 131), (67, 3), (2, 19, 37), (2, 35, 5, 9), (1, 4, 33, 18)]
CHANNELS = [1, 3, 8, 19, 36]
REDUCTIONS = ["sum", "mean", "amax", "amin", "max", "min", "argmax", "argmin", "var", "std", "logsumexp"]
ALONG_A_DIM = [*REDUCTIONS, "softmax", "log_softmax", "cumsum"]


def with_special_values(x):
    marked = x.flatten().clone()
    marked[torch.randperm(x.numel())[:4]] = torch.tensor([torch.nan, torch.inf, -torch.inf, -torch.inf])
    return marked.view(x.shape)


def along_dims(x):
    for name, dim in itertools.product(ALONG_A_DIM, range(x.dim())):
        yield call(f"torch.{name}", x, dim)
    yield from (call("torch.sort", x, dim=dim, stable=True) for dim in range(x.dim()))
    for name in ("sum", "mean", "amax", "var"):
        yield from (call(f"torch.{name}", x, dims, keepdim=True) for dims in ([0, -1], [-2, -1], list(range(x.dim()))))


def broadcasts(x):
    for kept in itertools.product((False, True), repeat=x.dim()):
        other = torch.randn([size if keeps else 1 for size, keeps in zip(x.shape, kept, strict=True)])
        yield call("torch.sub", other, x)
        yield call("Tensor.mul_", x, other)
        yield call("torch.where", other > 0, x, other)
    for dim in range(x.dim()):
        yield call("torch.cat", [x, x.narrow(dim, 0, 1).clone()], dim)
        yield call("torch.flip", x, [dim])
        yield call("torch.index_select", x, dim, torch.randint(x.size(dim), (5,)))
        yield call("Tensor.contiguous", x.transpose(dim, -1))
    yield call("nn.functional.layer_norm", x, x.shape[-1:], torch.randn(x.shape[-1:]), torch.randn(x.shape[-1:]))
    yield call("nn.functional.rms_norm", x, x.shape[-2:])


def images(channels):
    x = torch.randn(2, channels, 11, 14)
    for kernel, stride, groups in itertools.product((1, 3, 5), (1, 2), {1, channels}):
        options = (kernel, stride, kernel // 2)
        yield layer("Conv2d", channels, channels, *options, groups=groups).forward(x)
        yield layer("Conv1d", channels, channels, *options, groups=groups).forward(x.flatten(2))
        yield layer("ConvTranspose2d", channels, channels, *options, groups=groups).forward(x[:1, :, :5].clone())
    for source, (kernel, stride, padding) in itertools.product((x, with_special_values(x)), [(2, 2, 0), (3, 2, 1)]):
        yield from (layer(name, kernel, stride, padding).forward(source) for name in ("MaxPool2d", "AvgPool2d"))
    for training in (False, True):
        yield layer("BatchNorm2d", channels).train(training).forward(x)
    yield layer("AdaptiveAvgPool2d", 1).forward(x)
    yield layer("InstanceNorm2d", channels, affine=True).forward(x)
    yield from (layer("GroupNorm", groups, channels).forward(x) for groups in {1, channels})
    yield layer("PReLU", channels).forward(x)
    yield layer("ReflectionPad2d", (1, 2, 3, 0)).forward(x)
    yield from (layer("Upsample", scale_factor=2, mode=mode).forward(x) for mode in ("nearest", "bilinear", "bicubic"))


def products():
    for rows, inner, columns in itertools.product((1, 2, 3, 7, 70), (1, 17, 131), (1, 9, 67)):
        left, right = torch.randn(2, rows, inner) / 4, torch.randn(2, inner, columns) / 4
        yield call("torch.matmul", left, right)
        yield layer("Linear", inner, columns).forward(left[0].clone())
    for queries, keys, width in [(1, 300, 16), (37, 37, 9), (150, 150, 8), (70, 533, 5)]:
        q, k, v = (torch.randn(1, 2, length, width) for length in (queries, keys, keys))
        for options in ({}, {"is_causal": True}, {"attn_mask": torch.rand(queries, keys) < 0.02}):
            yield call("nn.functional.scaled_dot_product_attention", q, k, v, **options)


def cases():
    for shape in SHAPES:
        x = torch.randn(shape)
        yield from along_dims(x)
        yield from along_dims(with_special_values(x))
        yield from broadcasts(x)
    for channels in CHANNELS:
        yield from images(channels)
    yield from products()
