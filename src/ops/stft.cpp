// The short-time Fourier transform and its inverse.
#include <algorithm>

#include "ops/arithmetic.gen.h"
#include "ops/complex.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/fft.gen.h"
#include "ops/layout.h"
#include "ops/padding.gen.h"
#include "ops/stft.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

bool is_complex(const Tensor& tensor) { return tensor.defined() && tensor.dtype() == DType::kComplex64; }

int64_t checked_hop(int64_t n_fft, std::optional<int64_t> hop_length) {
  const int64_t hop = hop_length.value_or(n_fft / 4);
  TORCHLET_CHECK(n_fft > 0 && hop > 0, "n_fft and hop_length must be positive, got {} and {}", n_fft, hop);
  Buffer::check_size(std::max(n_fft, hop));
  return hop;
}

// The window, rectangular by default, in the middle of `n_fft` points.
[[clang::minsize]] Tensor centred_window(const Tensor& window, int64_t n_fft, int64_t length) {
  TORCHLET_CHECK(length > 0 && length <= n_fft, "win_length must be from 1 to n_fft ({}), got {}", n_fft, length);
  if (window.defined()) check_shape(window, {length}, "window");
  const Tensor own = window.defined() ? window : ones({length});
  const int64_t before = (n_fft - length) / 2;
  return length == n_fft ? own : pad(own, {before, n_fft - length - before});
}

// Adds up frames [batch, frames, size] that start `hop` apart.
Tensor overlap_add(const Tensor& frames, int64_t hop) {
  if (is_complex(frames)) {
    const Tensor pairs = overlap_add(flatten(view_as_real(frames), -2), 2 * hop);
    return view_as_complex(unflatten(pairs, -1, {pairs.size(-1) / 2, 2}));
  }
  const int64_t size = frames.size(2);
  Tensor sums = zeros({frames.size(0), size + (hop * (frames.size(1) - 1))});
  const Dense<float> dense(frames);
  const float* from = dense.data();
  for (int64_t row = 0; row < frames.size(0); ++row) {
    float* to = sums.mutable_data<float>() + (row * sums.size(1));
    for (int64_t frame = 0, count = frames.size(1); frame < count; ++frame, from += size, to += hop) {
      std::transform(from, from + size, to, to, std::plus());
    }
  }
  return sums;
}

}  // namespace

/// The spectra of overlapping windows of [batch, samples], as [batch, bins, frames].
TORCHLET_OP(
    "stft(Tensor self, int n_fft, int? hop_length=None, int? win_length=None, Tensor? window=None, "
    "bool center=True, str{constant|reflect|replicate|circular} pad_mode='reflect', bool normalized=False, "
    "bool? onesided=None, bool? return_complex=None, bool? align_to_window=None) -> Tensor",
    torch, method)
TORCHLET_OP(
    "stft(Tensor self, int n_fft, int? hop_length=None, int? win_length=None, Tensor? window=None, bool center=False, "
    "bool normalized=False, bool? onesided=None, bool? return_complex=None, bool? align_to_window=None) -> Tensor",
    aten)
Tensor stft(const Tensor& self, int64_t n_fft, std::optional<int64_t> hop_length, std::optional<int64_t> win_length,
            const Tensor& window, bool center, std::string_view pad_mode, bool normalized, std::optional<bool> onesided,
            std::optional<bool> return_complex, std::optional<bool> align_to_window) {
  TORCHLET_CHECK(!is_integral(self.dtype()) && (self.dim() == 1 || self.dim() == 2),
                 "input must be [batch, samples] or [samples] of float32 or complex64, got {} of shape {}",
                 self.dtype(), self.shape());
  const bool has_complex = is_complex(self) || is_complex(window);
  TORCHLET_CHECK(has_complex || return_complex, "return_complex must be given for a real input");
  TORCHLET_CHECK(!has_complex || !onesided.value_or(false), "onesided needs a real input and window");
  TORCHLET_CHECK(!center || !align_to_window, "align_to_window can be set only when center is false");
  const int64_t hop = checked_hop(n_fft, hop_length);
  const int64_t length = win_length.value_or(n_fft);
  const Tensor weights = centred_window(window, n_fft, length);

  Tensor signal = self.dim() == 1 ? unsqueeze(self, 0) : self;
  if (center) signal = pad(signal, {n_fft / 2, n_fft / 2}, pad_mode);
  TORCHLET_CHECK(signal.size(1) >= n_fft, "input must have at least n_fft ({}) samples, got shape {}", n_fft,
                 self.shape());
  if (align_to_window.value_or(false)) signal = pad(signal, {(n_fft - length) / 2, (n_fft - length + 1) / 2});

  const Dims shape = {signal.size(0), 1 + ((signal.size(1) - n_fft) / hop), n_fft};
  const Tensor frames =
      mul(as_strided(signal, shape, {signal.stride(0), hop * signal.stride(1), signal.stride(1)}), weights);
  const char* norm = normalized ? "ortho" : "backward";
  Tensor spectra = onesided.value_or(!has_complex) ? fft_rfft(frames, {}, -1, norm) : fft_fft(frames, {}, -1, norm);
  spectra = transpose(spectra, 1, 2);
  if (self.dim() == 1) spectra = select(spectra, 0, 0);
  return return_complex.value_or(true) ? spectra : view_as_real(spectra);
}

/// The signal whose `stft` is nearest to `input`.
TORCHLET_OP(
    "istft(Tensor self, int n_fft, int? hop_length=None, int? win_length=None, Tensor? window=None, "
    "bool center=True, bool normalized=False, bool? onesided=None, int? length=None, "
    "bool return_complex=False) -> Tensor",
    torch, method)
Tensor istft(const Tensor& self, int64_t n_fft, std::optional<int64_t> hop_length, std::optional<int64_t> win_length,
             const Tensor& window, bool center, bool normalized, std::optional<bool> onesided,
             std::optional<int64_t> length, bool return_complex) {
  check_dtype(self, DType::kComplex64, "input");
  TORCHLET_CHECK((self.dim() == 2 || self.dim() == 3) && self.numel() > 0,
                 "input must be [batch, bins, frames] or [bins, frames], and not empty, got shape {}", self.shape());
  const int64_t hop = checked_hop(n_fft, hop_length);
  const Tensor weights = centred_window(window, n_fft, win_length.value_or(n_fft));
  TORCHLET_CHECK(hop <= win_length.value_or(n_fft), "hop_length must not exceed win_length, got {}", hop);
  const bool is_half = onesided.value_or(self.size(-2) != n_fft);
  TORCHLET_CHECK(self.size(-2) == (is_half ? (n_fft / 2) + 1 : n_fft),
                 "input must have {} bins for n_fft {}, got shape {}", is_half ? (n_fft / 2) + 1 : n_fft, n_fft,
                 self.shape());
  TORCHLET_CHECK(return_complex ? !is_half : !is_complex(window),
                 "return_complex needs a two-sided input, and a complex window needs return_complex");
  TORCHLET_CHECK(length.value_or(0) >= 0, "length must not be negative, got {}", *length);

  const Tensor spectra = transpose(self.dim() == 2 ? unsqueeze(self, 0) : self, 1, 2);
  const char* norm = normalized ? "ortho" : "backward";
  const Tensor frames =
      mul(return_complex ? fft_ifft(spectra, {}, -1, norm) : fft_irfft(spectra, n_fft, -1, norm), weights);
  const Tensor sums = overlap_add(frames, hop);

  const int64_t start = center ? n_fft / 2 : 0;
  const int64_t wanted = length.value_or(sums.size(1) - (2 * start));
  Buffer::check_size(wanted);
  const Tensor envelope =
      slice(overlap_add(expand(mul(weights, weights), {1, frames.size(1), n_fft}), hop), 1, start, start + wanted);
  constexpr float kLeastEnvelope = 1e-11F;
  const Dense<float> levels(abs(envelope));
  TORCHLET_CHECK(
      std::none_of(levels.data(), levels.data() + envelope.numel(), [](float level) { return level < kLeastEnvelope; }),
      "the overlapped windows must be nonzero at every sample; use another window, a shorter hop or center");

  const Tensor signal = pad(div(slice(sums, 1, start, start + wanted), envelope), {0, wanted - envelope.size(1)});
  return self.dim() == 2 ? select(signal, 0, 0) : signal;
}

}  // namespace torchlet::ops
