import torch
from case import call


def cases():
    for length in (0, 1, 2, 7, 16):
        for name in ("hann_window", "hamming_window", "blackman_window", "bartlett_window", "kaiser_window"):
            yield call(f"torch.{name}", length)
            yield call(f"torch.{name}", length, periodic=False)
        yield call("torch.kaiser_window", length, True, 3.5)
        yield call("torch.hamming_window", length, False, 0.6, 0.4)
        yield call("fft.fftfreq", length + 1, 0.25)
        yield call("fft.rfftfreq", length + 1, 0.25)
    yield call("torch.hann_window", -1)

    # Primes, twice a prime, and lengths with small factors.
    for length in (29, 58, 97, 257, 400, 512, 1009):
        real, spectrum = torch.randn(2, length), torch.randn(2, length, dtype=torch.complex64)
        for name, signal in (("fft", spectrum), ("ifft", spectrum), ("rfft", real), ("ihfft", real)):
            yield call(f"fft.{name}", signal, norm="ortho")
        for name in ("irfft", "hfft"):
            yield call(f"fft.{name}", spectrum, length, norm="ortho")

    audio, window = torch.randn(2, 300), torch.hann_window(30)
    yield call("torch.stft", audio, 41, 7, 30, window, center=False, return_complex=True, align_to_window=True)
    yield call("torch.istft", torch.stft(audio, 41, 7, 30, window, return_complex=True), 41, 7, 30, window, length=310)
