// `torch.fft`.
#include "kernels/fft.h"

#include <algorithm>
#include <cmath>

#include "ops/arithmetic.gen.h"
#include "ops/complex.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/fft.gen.h"
#include "ops/layout.h"
#include "ops/padding.gen.h"
#include "ops/rearrange.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using Norm = std::optional<std::string_view>;

// The last dimension's transform may have a real side; every other is complex to complex.
struct Transform {
  enum class Real : uint8_t { kNeither, kInput, kOutput };
  Real real;
  bool inverse;
};
using Real = Transform::Real;
constexpr Transform kFft{Real::kNeither, false};
constexpr Transform kIfft{Real::kNeither, true};
constexpr Transform kRfft{Real::kInput, false};
constexpr Transform kIrfft{Real::kOutput, true};
constexpr Transform kHfft{Real::kOutput, false};
constexpr Transform kIhfft{Real::kInput, true};

void apply_norm(const Tensor& result, int64_t length, bool inverse, Norm norm) {
  const std::string_view mode = norm.value_or("backward");
  if (mode != "ortho" && (mode == "backward") != inverse) return;
  const auto points = static_cast<double>(length);
  const auto scale = static_cast<float>(1 / (mode == "ortho" ? std::sqrt(points) : points));
  auto* values = reinterpret_cast<float*>(result.mutable_data<std::byte>());
  for (float& value : std::span(values, result.nbytes() / sizeof(float))) value *= scale;
}

Tensor along_one(Transform transform, const Tensor& self, std::optional<int64_t> n, int64_t dim, Norm norm) {
  TORCHLET_CHECK(transform.real != Real::kInput || self.dtype() != DType::kComplex64,
                 "input must be real, got complex64");
  const int64_t size = self.size(dim);
  const int64_t length = n.value_or(transform.real == Real::kOutput ? 2 * (size - 1) : size);
  TORCHLET_CHECK(length > 0, "the number of points must be positive, got {}", length);
  const int64_t bins = (length / 2) + 1;

  const bool is_last = wrap_dim(dim, self.dim()) == self.dim() - 1;
  Tensor rows = is_last ? self : movedim(self, {dim}, {-1});
  const int64_t wanted = transform.real == Real::kOutput ? bins : length;
  if (wanted != size) rows = pad(rows, {0, wanted - size});
  Dims shape = rows.shape();
  shape.back() = transform.real == Real::kInput ? bins : length;
  Tensor result = Tensor::empty(shape, transform.real == Real::kOutput ? DType::kFloat32 : DType::kComplex64);
  if (result.numel() == 0) return movedim(result, {-1}, {dim});

  // The real kernels run one way only; conjugating gives the other.
  const auto count = static_cast<size_t>(result.numel() / shape.back());
  const auto points = static_cast<size_t>(length);
  if (transform.real == Real::kInput) {
    kernels::real_fft(count, points, Dense<float>(rows).data(), result.mutable_data<Complex>());
    if (transform.inverse) result = conj(result);
  } else if (transform.real == Real::kOutput) {
    const Dense<Complex> spectrum(transform.inverse ? rows : conj(rows));
    kernels::inverse_real_fft(count, points, spectrum.data(), result.mutable_data<float>());
  } else {
    kernels::fft(count, points, transform.inverse, Dense<Complex>(rows).data(), result.mutable_data<Complex>());
  }
  apply_norm(result, length, transform.inverse, norm);
  return is_last ? result : movedim(result, {-1}, {dim});
}

Dims last_dims(int count) {
  Dims dims;
  for (int dim = -count; dim < 0; ++dim) dims.push_back(dim);
  return dims;
}

[[clang::minsize]] Tensor along_many(Transform transform, const Tensor& self, const std::optional<Dims>& sizes,
                                     const std::optional<Dims>& given_dims, Norm norm) {
  const Dims dims = given_dims.value_or(last_dims(sizes ? sizes->size() : self.dim()));
  const uint32_t transformed = dim_mask(dims, self.dim());
  TORCHLET_CHECK(!sizes || sizes->size() == dims.size(), "s and dim must be equally long, got {} and {}", *sizes, dims);
  TORCHLET_CHECK(!dims.empty() || transform.real == Real::kNeither, "needs at least one dimension to transform");

  Tensor result = dims.empty() ? to(self, DType::kComplex64, false, true) : self;
  for (int step = 0; step < dims.size(); ++step) {
    // A real input is transformed first, and a real output last.
    const int index = transform.real == Real::kOutput ? step : dims.size() - 1 - step;
    const std::optional<int64_t> length =
        sizes && (*sizes)[index] != -1 ? std::optional((*sizes)[index]) : std::nullopt;
    const Transform own = {index == dims.size() - 1 ? transform.real : Real::kNeither, transform.inverse};
    result = along_one(own, result, length, dims[index], norm);
  }
  if (transform.real == Real::kOutput) return result;

  // PyTorch leaves the transformed dimensions innermost and in order, but for a halved one, which comes last, or in
  // an inverse first. A later `view` may need that.
  const int halved = transform.real == Real::kInput ? wrap_dim(dims.back(), self.dim()) : -1;
  Dims order;
  for (int dim = 0; dim < self.dim(); ++dim) {
    if (((transformed >> dim) & 1) != 0 && dim != halved) order.push_back(dim);
  }
  if (halved >= 0) order.insert(transform.inverse ? 0 : order.size(), halved);
  const Dims innermost = last_dims(order.size());
  return movedim(contiguous(movedim(result, order, innermost)), innermost, order);
}

[[clang::minsize]] Tensor roll_by_halves(const Tensor& self, const std::optional<Dims>& given_dims, int direction) {
  const Dims dims = given_dims.value_or(last_dims(self.dim()));
  Dims shifts;
  for (const int64_t dim : dims) shifts.push_back(direction * (self.size(dim) / 2));
  return roll(self, shifts, dims);
}

Tensor frequencies(const Tensor& cycles, int64_t n, double d, std::optional<DType> dtype) {
  TORCHLET_CHECK(!is_integral(dtype.value_or(DType::kFloat32)), "dtype must be float32 or complex64, got {}", *dtype);
  return to(mul(cycles, 1 / (static_cast<double>(n) * d)), dtype);
}

}  // namespace

TORCHLET_FRAGMENT(NORM, "str{backward|forward|ortho}? norm=None")
TORCHLET_FRAGMENT(ONE, "(Tensor self, SymInt? n=None, int dim=-1, $NORM) -> Tensor")
TORCHLET_FRAGMENT(TWO, "(Tensor self, SymInt[1]? s=None, int[1] dim=[-2,-1], $NORM) -> Tensor")
TORCHLET_FRAGMENT(MANY, "(Tensor self, SymInt[1]? s=None, int[1]? dim=None, $NORM) -> Tensor")

/// The discrete Fourier transform.
TORCHLET_OP("fft$ONE", fft)
Tensor fft_fft(const Tensor& self, std::optional<int64_t> n, int64_t dim, std::optional<std::string_view> norm) {
  return along_one(kFft, self, n, dim, norm);
}

/// `fft` over several dimensions.
TORCHLET_OP("fftn$MANY", fft)
TORCHLET_OP("fft2$TWO", fft)
Tensor fft_fftn(const Tensor& self, const std::optional<Dims>& s, const std::optional<Dims>& dim,
                std::optional<std::string_view> norm) {
  return along_many(kFft, self, s, dim, norm);
}

/// The inverse of `fft`.
TORCHLET_OP("ifft$ONE", fft)
Tensor fft_ifft(const Tensor& self, std::optional<int64_t> n, int64_t dim, std::optional<std::string_view> norm) {
  return along_one(kIfft, self, n, dim, norm);
}

/// `ifft` over several dimensions.
TORCHLET_OP("ifftn$MANY", fft)
TORCHLET_OP("ifft2$TWO", fft)
Tensor fft_ifftn(const Tensor& self, const std::optional<Dims>& s, const std::optional<Dims>& dim,
                 std::optional<std::string_view> norm) {
  return along_many(kIfft, self, s, dim, norm);
}

/// The transform of a real signal, without the negative frequencies.
TORCHLET_OP("rfft$ONE", fft)
Tensor fft_rfft(const Tensor& self, std::optional<int64_t> n, int64_t dim, std::optional<std::string_view> norm) {
  return along_one(kRfft, self, n, dim, norm);
}

/// `rfft` over several dimensions.
TORCHLET_OP("rfftn$MANY", fft)
TORCHLET_OP("rfft2$TWO", fft)
Tensor fft_rfftn(const Tensor& self, const std::optional<Dims>& s, const std::optional<Dims>& dim,
                 std::optional<std::string_view> norm) {
  return along_many(kRfft, self, s, dim, norm);
}

/// The inverse of `rfft`.
TORCHLET_OP("irfft$ONE", fft)
Tensor fft_irfft(const Tensor& self, std::optional<int64_t> n, int64_t dim, std::optional<std::string_view> norm) {
  return along_one(kIrfft, self, n, dim, norm);
}

/// `irfft` over several dimensions.
TORCHLET_OP("irfftn$MANY", fft)
TORCHLET_OP("irfft2$TWO", fft)
Tensor fft_irfftn(const Tensor& self, const std::optional<Dims>& s, const std::optional<Dims>& dim,
                  std::optional<std::string_view> norm) {
  return along_many(kIrfft, self, s, dim, norm);
}

/// The real transform of half of a Hermitian signal.
TORCHLET_OP("hfft$ONE", fft)
Tensor fft_hfft(const Tensor& self, std::optional<int64_t> n, int64_t dim, std::optional<std::string_view> norm) {
  return along_one(kHfft, self, n, dim, norm);
}

/// `hfft` over several dimensions.
TORCHLET_OP("hfftn$MANY", fft)
TORCHLET_OP("hfft2$TWO", fft)
Tensor fft_hfftn(const Tensor& self, const std::optional<Dims>& s, const std::optional<Dims>& dim,
                 std::optional<std::string_view> norm) {
  return along_many(kHfft, self, s, dim, norm);
}

/// The inverse of `hfft`.
TORCHLET_OP("ihfft$ONE", fft)
Tensor fft_ihfft(const Tensor& self, std::optional<int64_t> n, int64_t dim, std::optional<std::string_view> norm) {
  return along_one(kIhfft, self, n, dim, norm);
}

/// `ihfft` over several dimensions.
TORCHLET_OP("ihfftn$MANY", fft)
TORCHLET_OP("ihfft2$TWO", fft)
Tensor fft_ihfftn(const Tensor& self, const std::optional<Dims>& s, const std::optional<Dims>& dim,
                  std::optional<std::string_view> norm) {
  return along_many(kIhfft, self, s, dim, norm);
}

/// Moves the zero frequency to the middle.
TORCHLET_OP("fftshift(Tensor self, int[1]? dim=None) -> Tensor", fft)
Tensor fftshift(const Tensor& self, const std::optional<Dims>& dim) { return roll_by_halves(self, dim, 1); }

/// The inverse of `fftshift`.
TORCHLET_OP("ifftshift(Tensor self, int[1]? dim=None) -> Tensor", fft)
Tensor ifftshift(const Tensor& self, const std::optional<Dims>& dim) { return roll_by_halves(self, dim, -1); }

/// The frequency of each bin of `fft`, for `n` samples that are `d` apart.
TORCHLET_OP("fftfreq(int n, float d=1.0, *, $FACTORY) -> Tensor", fft)
Tensor fftfreq(int64_t n, double d, std::optional<DType> dtype) {
  return frequencies(ifftshift(sub(arange(n), n / 2)), n, d, dtype);
}

/// The frequency of each bin of `rfft`, for `n` samples that are `d` apart.
TORCHLET_OP("rfftfreq(int n, float d=1.0, *, $FACTORY) -> Tensor", fft)
Tensor rfftfreq(int64_t n, double d, std::optional<DType> dtype) {
  return frequencies(arange((n / 2) + 1), n, d, dtype);
}

}  // namespace torchlet::ops
