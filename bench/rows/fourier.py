# PyTorch does not export torch.fft to ONNX, so the peer is timed through its STFT node.
from row import fixed, given, op

ROWS = [
    op(
        f"stft {size}, {samples} samples",
        "stft",
        given(1, samples),
        size,
        size // 2,
        size,
        fixed(size),
        center=False,
        return_complex=False,
    )
    for size, samples in [(512, 512), (400, 4000), (512, 48_000)]
]
