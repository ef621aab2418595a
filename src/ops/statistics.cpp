// Variances, norms and log-sum-exp, built from the plain reductions.
#include <algorithm>
#include <cmath>

#include "ops/arithmetic.gen.h"
#include "ops/clamping.gen.h"
#include "ops/copy.gen.h"
#include "ops/layout.h"
#include "ops/lines.h"
#include "ops/logic.gen.h"
#include "ops/power.gen.h"
#include "ops/reduction.gen.h"
#include "ops/reduction.h"
#include "ops/statistics.gen.h"
#include "ops/transcendental.gen.h"

namespace torchlet::ops {
namespace {

Tensor sum_of_squares(const Tensor& self, uint32_t dims, bool keepdim) {
  return reduce(kernels::Fold::kSumOfSquares, self.dtype() == DType::kComplex64 ? abs(self) : self, dims, keepdim);
}

// For each line, a power of two that brings it to where floats hold its squares. `None` if they are all 1, or if no
// square can have overflowed or vanished on the way to the lines' `variances`.
Tensor scales_for(const Tensor& self, const Dims& dim, const Tensor& variances) {
  constexpr float kLeastSafeVariance = 0x1p-100F;
  const auto count = static_cast<size_t>(variances.numel());
  const auto is_safe = [](float variance) { return variance >= kLeastSafeVariance && std::isfinite(variance); };
  if (self.numel() == 0 || std::ranges::all_of(std::span(Dense<float>(variances).data(), count), is_safe)) return {};

  constexpr float kHuge = 0x1p44F;
  constexpr float kTiny = 0x1p-36F;
  constexpr float kScale = 0x1p80F;
  const Tensor scales = amax(abs(self), dim, true);
  bool is_needed = false;
  for (float& size : std::span(scales.mutable_data<float>(), count)) {
    if (size > kHuge) {
      size = 1 / kScale;
    } else {
      size = size > 0 && size < kTiny ? kScale : 1;
    }
    is_needed |= size != 1;
  }
  return is_needed ? scales : Tensor();
}

// The variance and the mean, with the reduced dimensions kept.
TensorPair moments(const Tensor& self, const Dims& dim, std::optional<Scalar> correction) {
  const uint32_t dims = reduced_dims(self, dim);
  const auto count = static_cast<double>(reduced_count(self, dims));
  const double freedom = std::max(count - correction.value_or(1).to<double>(), 0.0);

  // Two passes keep the variance of values far from zero. The mean's own rounding error shifts every deviation alike,
  // and would give equal values a variance, so its share is taken out again.
  const Tensor centre = mean(self, dim, true);
  const Tensor deviations = sub(self, centre);
  const Tensor error = abs(mean(deviations, dim, true));
  const Tensor squares = sub(sum_of_squares(deviations, dims, true), square(error), count);
  return {div(clamp(squares, 0), freedom), centre};
}

// The variance, or its root, and the mean. PyTorch squares in doubles; here lines that need their range are scaled.
TensorPair spread_and_mean(bool takes_root, const Tensor& self, const Dims& dim, std::optional<Scalar> correction,
                           bool keepdim) {
  auto [spread, centre] = moments(self, dim, correction);
  const Tensor scales = scales_for(self, dim, spread);
  const bool is_scaled = scales.defined();
  if (is_scaled) std::tie(spread, centre) = moments(mul(self, scales), dim, correction);

  if (takes_root) spread = sqrt(spread);
  if (is_scaled) {
    spread = div(takes_root ? spread : div(spread, scales), scales);
    centre = div(centre, scales);
  }
  const uint32_t dims = reduced_dims(self, dim);
  return {drop_dims_unless(keepdim, spread, dims), drop_dims_unless(keepdim, centre, dims)};
}

}  // namespace

TORCHLET_FRAGMENT(CORRECTED, "Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False")
TORCHLET_FRAGMENT(ALONG, "Tensor self, int[1]? dim, bool unbiased:correction=True, bool keepdim=False")
TORCHLET_FRAGMENT(WHOLE, "Tensor self, bool unbiased:correction=True")

/// The variance and the mean. The variance divides by the count less `correction`, which is 1 unless given.
TORCHLET_OP("var_mean.correction($CORRECTED) -> (Tensor, Tensor)", torch)
TORCHLET_OP("var_mean.dim($ALONG) -> (Tensor, Tensor)", torch)
TORCHLET_OP("var_mean($WHOLE) -> (Tensor, Tensor)", torch)
TensorPair var_mean(const Tensor& self, const Dims& dim, std::optional<Scalar> correction, bool keepdim) {
  return spread_and_mean(false, self, dim, correction, keepdim);
}

/// The standard deviation and the mean. See `var_mean`.
TORCHLET_OP("std_mean.correction($CORRECTED) -> (Tensor, Tensor)", torch)
TORCHLET_OP("std_mean.dim($ALONG) -> (Tensor, Tensor)", torch)
TORCHLET_OP("std_mean($WHOLE) -> (Tensor, Tensor)", torch)
TensorPair std_mean(const Tensor& self, const Dims& dim, std::optional<Scalar> correction, bool keepdim) {
  return spread_and_mean(true, self, dim, correction, keepdim);
}

/// The variance, which divides by the count less `correction`: 1 unless given.
TORCHLET_OP("var.correction($CORRECTED) -> Tensor", torch, method)
TORCHLET_OP("var.dim($ALONG) -> Tensor", torch, method)
TORCHLET_OP("var($WHOLE) -> Tensor", torch, method)
Tensor var(const Tensor& self, const Dims& dim, std::optional<Scalar> correction, bool keepdim) {
  return std::get<0>(var_mean(self, dim, correction, keepdim));
}

/// The square root of `var`.
TORCHLET_OP("std.correction($CORRECTED) -> Tensor", torch, method)
TORCHLET_OP("std.dim($ALONG) -> Tensor", torch, method)
TORCHLET_OP("std($WHOLE) -> Tensor", torch, method)
Tensor standard_deviation(const Tensor& self, const Dims& dim, std::optional<Scalar> correction, bool keepdim) {
  return std::get<0>(std_mean(self, dim, correction, keepdim));
}

/// log(sum(exp(input))) over `dim`, without overflow.
TORCHLET_OP("logsumexp(Tensor self, int[1] dim, bool keepdim=False) -> Tensor", torch, method, special)
Tensor logsumexp(const Tensor& self, const Dims& dim, bool keepdim) {
  if (is_integral(self.dtype())) return logsumexp(to_float(self), dim, keepdim);
  if (self.numel() == 0) return log(sum(self, dim, keepdim));
  const Tensor shift = nan_to_num(amax(self, dim, true), 0, 0, 0);
  return drop_dims_unless(keepdim, add(log(sum(exp(sub(self, shift)), dim, true)), shift), reduced_dims(self, dim));
}

/// The `ord`-norm over `dim`, or over everything.
TORCHLET_OP(
    "vector_norm(Tensor self, Scalar ord=2, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> "
    "Tensor",
    linalg)
Tensor vector_norm(const Tensor& self, double ord, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  TORCHLET_CHECK(!is_integral(self.dtype()), "needs a float32 or complex64 tensor, got dtype {}", self.dtype());
  TORCHLET_CHECK(dtype.value_or(self.dtype()) == self.dtype(), "dtype must be the input's ({}), got {}", self.dtype(),
                 *dtype);
  const uint32_t dims = reduced_dims(self, dim);
  if (ord == 2) return sqrt(sum_of_squares(self, dims, keepdim));
  if (ord == 0) return sum(truths(self), dim, keepdim, DType::kFloat32);

  TORCHLET_CHECK(ord > 0 || reduced_count(self, dims) > 0, "an empty dimension has no norm of order {}, got shape {}",
                 ord, self.shape());
  const Tensor sizes = abs(self);
  if (std::isinf(ord)) return (ord > 0 ? amax : amin)(sizes, dim, keepdim);
  return ord == 1 ? sum(sizes, dim, keepdim) : pow(sum(pow(sizes, ord), dim, keepdim), 1 / ord);
}

/// The p-norm over `dim`, or over everything. 'fro' is the 2-norm.
TORCHLET_OP(
    "norm(Tensor self, float|str{fro}? p='fro', int[1]? dim=None, bool keepdim=False, Tensor? out=None, ScalarType? "
    "dtype=None) -> Tensor",
    torch)
TORCHLET_OP(
    "norm(Tensor self, float|str{fro}? p='fro', int[1]? dim=None, bool keepdim=False, ScalarType? dtype=None) -> "
    "Tensor",
    method)
Tensor norm(const Tensor& self, const Value& p, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  TORCHLET_CHECK(!p.is_string() || (p.to_string() == "fro" && dim.size() <= 2),
                 "p must be a number, or 'fro' over at most 2 dimensions, got {} over {}", p.repr(), dim);
  return vector_norm(self, p.is_scalar() ? p.to_double() : 2, dim, keepdim, dtype);
}

/// Divides by the p-norm along `dim`, or by `eps` if that is larger.
TORCHLET_OP("normalize(Tensor self, float p=2.0, int[1]? dim=1, float eps=1e-12, Tensor? out=None) -> Tensor",
            functional)
Tensor normalize(const Tensor& self, double p, const Dims& dim, double eps) {
  return div(self, clamp(vector_norm(self, p, dim, true), eps));
}

}  // namespace torchlet::ops
