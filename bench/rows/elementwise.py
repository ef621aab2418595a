from row import fixed, given, op

SIZES = {"small": (1, 16, 4), "large": (4, 64, 1024)}
FUNCTIONS = ["exp", "sin", "erf", "tanh", "sigmoid", "floor"]
ACTIVATIONS = ["relu", "gelu", "silu", "elu", "hardswish", "softplus"]


def rows(size: str, shape: tuple[int, ...]) -> list:
    x, positive, mask = given(*shape), given(*shape, is_positive=True), given(*shape, is_mask=True)
    integers = given(*shape, below=1000)
    return [
        *(op(f"{name}, {size}", name, x) for name in FUNCTIONS),
        *(op(f"{name}, {size}", f"nn.functional.{name}", x) for name in ACTIVATIONS),
        op(f"log, {size}", "log", positive),
        op(f"pow 0.3, {size}", "pow", positive, 0.3),
        op(f"add, {size}", "add", x, x),
        op(f"add a row, {size}", "add", x, fixed(shape[-1])),
        op(f"add int64, {size}", "add", integers, integers),
        op(f"mul by a number, {size}", "mul", x, 0.5),
        op(f"prelu, {size}", "prelu", x, fixed(shape[1])),
        op(f"fmod, {size}", "fmod", x, positive),
        op(f"gt, {size}", "gt", x, 0.5),
        op(f"logical_and, {size}", "logical_and", mask, mask),
        op(f"where, {size}", "where", mask, x, x),
    ]


ROWS = [row for size, shape in SIZES.items() for row in rows(size, shape)]
