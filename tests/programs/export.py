"""Exports the small programs. `npm run fixtures` keeps the results in `exported/`.

Usage: export.py FOLDER
"""

import math
import sys
import warnings
from pathlib import Path

import torch
from recording import Function, Keywords, Program, save_compactly, write
from torch import nn, randn, tensor
from torch.export import Dim
from torch.nn import functional as F

PROGRAMS = {}
ANY = Dim.DYNAMIC
torch.manual_seed(0)


def program(*calls, members=None, **settings):
    """Makes a program of a `forward`, under its name."""

    def add(forward):
        PROGRAMS[forward.__name__] = Program(Function(forward, **(members or {})), list(calls), **settings)
        # So that a new program leaves the files of those after it as they are.
        torch.manual_seed(0)

    return add


def twice(*shapes):
    return [tuple(randn(shape) for shape in shapes) for _ in range(2)]


def norm(channels, kind=nn.BatchNorm2d, **options):
    layer = kind(channels, **options)
    for values in (*layer.parameters(), layer.running_mean, layer.running_var):
        nn.init.uniform_(values, 0.5, 2)
    return layer


# Inputs and outputs


@program(({"a": randn(2), "b": [randn(2), (randn(1),)]}, randn(2), Keywords(scale=randn(2), shift=randn(1))))
def nested(self, batch, y, *, scale, shift):
    total = batch["a"] + batch["b"][0] * batch["b"][1][0]
    return {"sum": total * scale + shift, "parts": (y - 1, [total, None]), "count": 3}


@program((randn(2), 3, 0.5, True, "sum", None), refused=[(randn(2), 4, 0.5, True, "sum", None)])
def fixed(self, x, count, factor, flag, mode, nothing):
    return x * count * factor, mode, flag


@program((tensor([1.0, 2, 3]), tensor([True, False, True])))
def awkward_numbers(self, x, mask):
    filled = [x.masked_fill(mask, value) for value in (-math.inf, math.inf, math.nan)]
    return filled, x[1:] * 2, x.long() + (2**53 + 1), x.clamp(min=torch.finfo(torch.float32).min)


# Weights, constants and state


@program(*twice(2), members={"kept": nn.Buffer(randn(2)), "weight": nn.Parameter(randn(2))})
def constants(self, x):
    return x * self.weight + self.kept + self.transient * self.attribute + tensor([1.0, 2.0])


PROGRAMS["constants"].model.register_buffer("transient", randn(2), persistent=False)
PROGRAMS["constants"].model.attribute = randn(2)


@program((tensor([0, 3]),), members={"embed": nn.Embedding(4, 3), "head": nn.Linear(3, 4, bias=False)})
def tied(self, ids):
    return self.head(self.embed(ids))


PROGRAMS["tied"].model.head.weight = PROGRAMS["tied"].model.embed.weight


@program((tensor([1.0]),), (tensor([1.0]),), members={"n": tensor([10.0])})
def counter(self, x):
    self.n.add_(x)
    return self.n.clone()


@program(*twice(2), *twice(2), members={"history": torch.zeros(3, 2), "a": randn(2), "b": randn(2)})
def shifting_state(self, x):
    oldest, earlier = self.history[0].clone(), self.a.clone()
    self.history.copy_(self.history.roll(-1, 0))
    self.history[-1] = x
    self.a.copy_(self.b)
    self.b.copy_(earlier)
    return oldest, self.history.sum(0) + self.a * 2


@program(*twice(2), *twice(2), members={"a": randn(2), "b": randn(2), "c": randn(2)})
def delay_line(self, x):
    oldest = self.c.clone()
    self.c.copy_(self.b)
    self.b.copy_(self.a)
    self.a.copy_(x)
    return oldest


@program(*twice(2), members={"last": randn(2)})
def state_as_input(self, x):
    before = x.clone()
    self.last.add_(1)
    return before * 2


@program(*twice((2, 3), 3))
def mutated_input(self, cache, x):
    before = cache.clone()
    cache[1].add_(x)
    return before * cache


@program((tensor([1.0, 2, 3]),))
def write_through_view(self, x):
    y = x.clone()
    y[1:].mul_(2)
    return y


@program(*twice((1, 4, 3, 3)), members={"conv": nn.Conv2d(4, 4, 1)})
def write_through_many_views(self, x):
    y = self.conv(x)
    flat = y.view(4, 9)
    flat.t()[2].zero_()
    y.narrow(1, 2, 2).neg_()
    flat.diagonal().add_(5)
    y[y > 1] = 7
    y.detach()[0, 0, 0] += 1
    return y, flat * 2


# Dynamic sizes

batch, half = Dim("batch", min=3, max=8), Dim("half", max=10)


@program(
    *[(randn(n, 2), randn(n)) for n in (4, 3, 8)],
    dynamic=[{0: batch}, {0: batch}],
    refused=[(randn(2, 2), randn(2)), (randn(9, 2), randn(9)), (randn(4, 2), randn(5)), (randn(4, 3), randn(4))],
)
def ranged(self, x, y):
    return x * y[:, None]


@program(
    *[(randn(2 * n + 1), randn(n)) for n in (3, 2, 10)],
    dynamic=[{0: 2 * half + 1}, {0: half}],
    refused=[(randn(8), randn(3)), (randn(9), randn(3)), (randn(23), randn(11))],
)
def derived(self, x, y):
    return x[1:].view(-1, 2).sum(1) + y


@program(*[(randn(n),) for n in (8, 12)], dynamic=[{0: Dim.AUTO}], refused=[(randn(9),)])
def guarded(self, x):
    return x * 2 if x.shape[0] % 4 == 0 else x


@program(*[(randn(n, m),) for n, m in ((7, 6), (10, 5))], dynamic=[{0: ANY, 1: ANY}])
def size_arithmetic(self, x):
    n, m = x.shape
    ramp = torch.arange(n * m).view(n, m) % torch.sym_max(n, m)
    return x[: n // 2] / m**0.5, ramp, x.new_ones(n % 4 + m - 1) * (n / m), torch.zeros(torch.sym_int(m / 4)), n + 1


@program(*[(randn(n),) for n in (27, 64, 125)], dynamic=[{0: ANY}])
def cube_root(self, x):
    return torch.full([1], torch.sym_int(x.shape[0] ** (1 / 3)))


@program((tensor([5]),), (tensor([2**53 - 3]),))
def large_number(self, x):
    return torch.full([1], x.item() + 2)


@program((randn(9), 3), (randn(9), 5), dynamic=[None, ANY])
def dynamic_number(self, x, count):
    return x.repeat(count) + count


@program((randn(1, 2, 3),), members={"rnn": nn.GRU(3, 2, batch_first=True)}, refused=[(randn(1, 3, 3),)])
def recurrent(self, x):
    return self.rnn(x)


@program((tensor([1.0, -2, 3]),), (tensor([-1.0, -2, -3]),), (tensor([4.0, 5, 6]),))
def data_dependent(self, x):
    positive = x[x > 0]
    count = (x > 0).sum().item()
    torch._check(count >= 0)
    return positive * 2, x.relu().nonzero(), torch.ones(count + 1), x * x.max().item()


@program((tensor(2),), (tensor(4),), refused=[(tensor(7),)])
def asserted(self, x):
    count = x.item()
    torch._check(count >= 0)
    torch._check(count <= 5)
    return torch.arange(count)


# Control flow


@program((torch.ones(2, 3),), (-torch.ones(2, 3),), (torch.ones(2, 3) / 10,), members={"fc": nn.Linear(3, 3)})
def branches(self, x):
    def positive(x):
        return torch.cond(x.sum() > 1, lambda x: (self.fc(x), x + 1), lambda x: (x.sin(), x * 3), (x,))

    return torch.cond(x.sum() > 0, positive, lambda x: (x.cos(), x - 1), (x,))


@program((randn(3),), (randn(6),), dynamic=[{0: ANY}])
def branch_on_size(self, x):
    return torch.cond(x.shape[0] > 4, lambda x: x * x.shape[0], lambda x: x - 1, (x,))


@program(*twice((2, 3)), members={"fc": nn.Linear(3, 3)})
def wrappers(self, x):
    with torch.no_grad():
        y, z = self.fc(x), x * 2
        with torch.autocast("cpu", enabled=False):
            y = y.float() @ z.t()
    with torch.autocast("cpu", enabled=False):
        first, second = y.sin(), y.cos()
    return first + second, z


# Programs that tempt the optimiser

FILTERS = {"conv": nn.Conv2d(2, 3, 3, padding=1), "bn": norm(3), "fc": nn.Linear(3, 2)}


@program(*twice((1, 2, 4, 4)), members=FILTERS)
def small_network(self, x):
    return self.fc(self.bn(self.conv(x)).relu_().mean((2, 3)))


@program(*twice((2, 3)), members={"weight": nn.Parameter(randn(3, 3)), "steps": torch.zeros(3)})
def tempt_folding(self, x):
    folded = (self.weight.t() * 2).exp()
    x.tanh()
    scratch = torch.zeros(2, 3)
    scratch[0] += x[0]
    seen = self.steps[1:].cos()
    self.steps.add_(1)
    return x @ folded + scratch, seen + 1, torch.ones(2), self.weight.sin()


@program(*twice((2, 3)), members={"flag": tensor(True)})
def tempt_copies(self, x):
    needless = F.dropout(x.exp().t().contiguous().view(-1), training=False).detach().sin()
    y = x * 2
    snapshot = y.clone()
    y.add_(1)
    written = x.clone()
    written[0] = 0
    fresh = (x + 1).mul_(3)
    shaped = x.sin().t().contiguous().view_as(needless) + 1
    operand = x.cos().t().contiguous()
    chosen = torch.cond(self.flag, lambda z: z.view(-1) + 1, lambda z: z.view(-1) - 1, (operand,)) * 2
    return needless, snapshot * y, written + x, x.clone(), fresh, shaped, chosen


@program(*twice((1, 1, 2, 2)))
def tempt_identities(self, x):
    """Each could give its input back, but PyTorch makes a new tensor, which may be written to."""
    pooled = F.adaptive_avg_pool2d(x, 2), F.avg_pool2d(x, 1), F.max_pool2d(x, 1)
    copied = torch.cat([x]), torch.stack([x]), x.to(torch.float32, copy=True), x.slice_scatter(x), F.pad(x, (0, 0))
    none = torch.zeros(0, dtype=torch.int64)
    moved = x.roll(0, 0), x.index_put([none], x), x.index_copy(0, none, x[:0]), x.scatter(0, none.view(0, 1, 1, 1), x)
    return [y.mul_(2) for y in (*pooled, *copied, *moved, x**1, x + 0, x / 1, x.sum(0), x.mean(0))]


@program(*twice((2, 3)))
def tempt_pairs(self, x):
    return torch.view_as_complex(x.t().contiguous()).abs() + 1


@program(*twice((2, 3)))
def tempt_strides(self, x):
    return x.t().contiguous().as_strided((2, 2), (1, 2), 1) + 1


@program(*twice((2, 3)))
def tempt_written_reshapes(self, x):
    y, z = x.t().contiguous() * 2, x.t().contiguous() * 3
    y.reshape(-1)[1] = 5
    z.view(-1).add_(1)
    return y, z


@program(*twice((1, 3, 3, 3)), members={"conv": nn.Conv2d(3, 3, 1), "shift": randn(1, 3, 3, 3)})
def tempt_fused_strides(self, x):
    """A sum has the strides of its first operand, so flattening copies one of these and views the other."""
    y, z = x.mT + self.conv(x), (self.shift + x.mT).relu()
    y.flatten()[1] = 5
    z.flatten()[1] = 5
    return y, z


@program(
    *twice((2, 3, 1, 1), (2, 3, 4, 4)),
    members={"conv": nn.Conv2d(3, 3, 1), "number": tensor(2.0), "deeper": randn(2, 1, 1, 1, 1)},
)
def tempt_broadcast_residuals(self, x, y):
    return self.conv(x) + y, self.conv(y) + x, self.conv(y * 2) + self.number, (self.conv(x * 3) + self.deeper).relu()


@program(
    *twice((2, 4, 3, 3), (3, 3)),
    members={
        "conv": nn.Conv2d(4, 4, 1, bias=False),
        "up": nn.ConvTranspose2d(4, 6, 2, groups=2),
        "line": nn.Conv1d(3, 3, 1),
        "first": norm(4),
        "second": norm(4, affine=False),
        "wide": norm(6, eps=0.5),
        "across": norm(3, nn.BatchNorm1d),
    },
)
def tempt_batch_norm(self, x, unbatched):
    shared = self.conv(x)
    between = self.first(self.conv(x + 1))
    return (
        self.first(shared) + shared,
        self.second(between) + between,
        self.wide(self.up(x)),
        self.across(self.line(unbatched)),
        self.first(F.conv2d(x, x[:1, :, :1, :1].expand(4, 4, 1, 1))),
    )


@program((tensor([[math.nan, -1, 9], [-math.inf, 2, -3]]), randn(3)), *twice((2, 3), 3), members={"bias": randn(2, 3)})
def tempt_fusion(self, x, row):
    total = x + row
    base = x * 2
    early = base + x
    base.mul_(3)
    doubled = x * 4
    return (
        F.relu6(x * 2 + x),
        (row * 2 + x).relu(),
        total.relu() - total,
        torch.add(x * 2, x, alpha=3).relu(),
        (self.bias + x).relu(),
        (x * 2 + (x > 0)).relu(),
        ((x > 0).long() + x).relu(),
        early.relu() + base,
        F.hardtanh(doubled[0], -0.5, 0.5) + doubled,
        (row.long() - 1).relu(),
        x.relu(),
    )


@program(
    *twice((2, 3), (3, 3)),
    members={"fc": nn.Linear(3, 3), "weight": nn.Parameter(randn(3, 3)), "row": randn(3), "column": randn(2, 1)},
)
def tempt_products(self, x, y):
    return (
        self.fc(x),
        torch.addmm(self.row, x, self.weight),
        x @ self.weight,
        torch.addmm(self.row, x, self.weight, beta=2),
        torch.addmm(self.row, x, self.weight, alpha=2),
        torch.addmm(self.column, x, self.weight),
        torch.addmm(self.row, x, y),
        x @ self.row,
    )


@program(
    *[(randn(batch, 3, 4),) for batch in (2, 3)],
    members={"fc": nn.ModuleList(nn.Linear(4, size, bias=size != 2) for size in (4, 2, 9)), "norm": nn.LayerNorm(4)},
    dynamic=[{0: ANY}],
)
def tempt_transformer(self, x):
    first, second, third = self.fc
    y, z = x * 2, x * 3
    together = first(y), second(y), third(y)
    before = first(z)
    z.add_(1)
    after = second(z)
    kept, total = third(x * 4), x + 1
    return (
        *together,
        before,
        after,
        F.gelu(third(x * 5)),
        F.gelu(second(x * 6), approximate="tanh"),
        F.gelu(kept) + kept,
        self.norm(x + y),
        self.norm(x + x[0]),
        self.norm(x + 2),
        self.norm(torch.add(x, y * y, alpha=2)),
        self.norm(total) + total,
        F.layer_norm(x + z, [4], x[0, 0]),
        x.permute(2, 0, 1).clone().permute(1, 2, 0) @ first.weight.detach(),
    )


@program(
    *twice((1, 3, 48, 48)),
    members={"conv": nn.Conv2d(3, 8, 3, padding=1), "bn": norm(8), "mix": nn.Conv2d(8, 8, 1), "fc": nn.Linear(8, 2)},
)
def large_intermediates(self, x):
    y = self.bn(self.conv(x)).relu()
    return self.fc((self.mix(y) + y).relu().mean((2, 3))).softmax(-1)


PROGRAMS["large_intermediates"].calls = [(torch.arange(3 * 48 * 48).view(1, 3, 48, 48) % 7 / 7,)]


def with_nan(x):
    x[0, 1, 2, 3] = math.nan
    return (x,)


@program(
    (randn(1, 10, 8, 8),),
    with_nan(randn(1, 10, 8, 8)),
    members={
        "tiled": nn.Conv2d(10, 13, 3, padding="same"),
        "wide": nn.Conv2d(10, 13, 1),
        "few": nn.Conv2d(10, 2, 3, padding=1),
        "each": nn.Conv2d(10, 10, 3, padding=1, groups=10),
        "up": nn.ConvTranspose2d(10, 10, 3, padding=1),
        "line": nn.Conv1d(10, 5, 8),
        "steep": nn.PReLU(init=1.5),
        "slopes": nn.PReLU(10),
    },
)
def tempt_convolutions(self, x):
    copy = x.clone()
    early = self.each(copy)
    copy.mul_(2)
    shared = self.wide(x)
    results = (
        (self.tiled(x) + self.wide(x)).relu(),
        F.hardswish(shared + self.tiled(x)),
        F.leaky_relu(self.wide(x) + shared),
        self.steep(self.few(x) + x[:, :2]),
        F.relu6(self.each(x * 9)),
        F.hardswish(self.each(x) + x),
        F.hardtanh(self.up(x) + x).relu(),
        F.leaky_relu(self.line(x[:, :, 0]), -0.5),
        (self.line(x[:, :, 0]) + x[:, :5, 1]).relu(),
        (self.each(x) + (x > 0)).relu(),
        self.slopes(self.each(x)),
        self.line(x[0, :, 0]).relu(),
        early + copy,
    )
    return torch.cat([result.flatten()[::7] for result in results])


# Programs to refuse


@program((randn(4, 2),), members={"bn": nn.BatchNorm1d(2), "drop": nn.Dropout()}, is_training=True, runs=False)
def training(self, x):
    return self.drop(self.bn(x))


@torch.library.custom_op("mine::double", mutates_args=())
def double(x: torch.Tensor) -> torch.Tensor:
    return x * 2


double.register_fake(torch.empty_like)


@program((tensor([40000]),), runs=False)
def narrow_dtypes(self, x):
    return x.to(torch.int16), x.float().type_as(torch.empty(0, dtype=torch.float8_e5m2))


@program((randn(2, 2),), runs=False)
def unsupported(self, x):
    return torch.linalg.eigvals(x), torch.special.bessel_j0(x.sin()), double(x)


def main():
    folder = Path(sys.argv[1])
    warnings.simplefilter("ignore")
    records = {name: write(name, own, folder) for name, own in PROGRAMS.items()}
    save_compactly(torch.save, {name: record for name, record in records.items() if record}, folder / "calls.pt")


if __name__ == "__main__":
    main()
