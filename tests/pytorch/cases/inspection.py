"""Methods that op_db has no entry for."""

import torch
from case import call

QUESTIONS = ["shape", "size", "stride", "storage_offset", "dim", "ndim", "numel", "dtype", "device", "is_contiguous"]
QUESTIONS += ["element_size", "itemsize", "nbytes", "nelement", "is_complex", "is_floating_point", "is_signed"]


def cases():
    x = torch.randn(2, 3, 4)
    views = (x, x[1, 0, 0], x[:, 1:, ::2], x.permute(2, 0, 1), x[:1].expand(5, 3, 4))
    for tensor in (*views, x > 0, x.abs().byte(), x.long(), torch.ones(2, 0), x.cfloat()):
        yield from (call(f"Tensor.{name}", tensor) for name in [*QUESTIONS, "detach", "cpu"])
        yield from (call(f"Tensor.{name}", tensor, dim) for name in ("size", "stride") for dim in (0, -1, 3))
        yield call("Tensor.type_as", tensor, torch.ones(1, dtype=torch.int32))
        yield call("Tensor.copy_", torch.zeros(2, 3, 4), tensor)
