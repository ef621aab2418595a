from row import given, op

SIZES = {"small": (1, 8, 10), "large": (4, 64, 1000)}
DIMS = {"rows": -1, "columns": 1}


def rows(size: str, shape: tuple[int, ...]) -> list:
    x = given(*shape)
    along = ["sum", "amax", "argmax", "softmax", "cumsum"]
    return [
        *(op(f"{name} of {lines}, {size}", name, x, dim) for name in along for lines, dim in DIMS.items()),
        *(op(f"{name}, {size}", name, x, -1) for name in ("mean", "var", "logsumexp", "log_softmax", "sort")),
        op(f"topk 5, {size}", "topk", x, 5),
        op(f"any, {size}", "any", given(*shape, is_mask=True), -1),
        op(f"sum int64, {size}", "sum", given(*shape, below=1000), -1),
        op(f"normalize, {size}", "nn.functional.normalize", x, dim=-1),
        op(f"cosine_similarity, {size}", "nn.functional.cosine_similarity", x, x, dim=-1),
    ]


ROWS = [row for size, shape in SIZES.items() for row in rows(size, shape)]
