// Window functions.
#include <cmath>
#include <numbers>

#include "ops/elementwise.h"
#include "ops/window.gen.h"

namespace torchlet::ops {
namespace {

// Samples `shape(x, a, b)` for x from 0 to 1. A periodic window is a symmetric one that lacks its last point.
Tensor sample(int64_t length, bool periodic, std::optional<DType> dtype, double (*shape)(double, double, double),
              double a = 0, double b = 0) {
  TORCHLET_CHECK(length >= 0, "window_length must not be negative, got {}", length);
  TORCHLET_CHECK(dtype.value_or(DType::kFloat32) == DType::kFloat32, "dtype must be float32, got {}", *dtype);
  Tensor window = Tensor::empty({length});
  auto* values = window.mutable_data<float>();
  const auto span = static_cast<double>(periodic ? length : length - 1);
  for (int32_t at = 0; at < length; ++at) values[at] = length == 1 ? 1 : static_cast<float>(shape(at / span, a, b));
  return window;
}

double cosine_of_turns(double turns) { return std::cos(2 * std::numbers::pi * turns); }

// The modified Bessel function I₀, by its power series.
[[gnu::noinline]] double bessel_i0(double x) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > sum * 1e-12 && std::isfinite(sum); ++k) {
    term *= x * x / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

}  // namespace

/// alpha - beta × cos(2πn / N).
TORCHLET_OP(
    "hamming_window(int window_length, bool periodic=True, float alpha=0.54, float beta=0.46, *, $FACTORY) "
    "-> Tensor",
    torch)
Tensor hamming_window(int64_t window_length, bool periodic, double alpha, double beta, std::optional<DType> dtype) {
  const auto shape = [](double x, double level, double depth) { return level - (depth * cosine_of_turns(x)); };
  return sample(window_length, periodic, dtype, shape, alpha, beta);
}

/// sin²(πn / N).
TORCHLET_OP("hann_window(int window_length, bool periodic=True, *, $FACTORY) -> Tensor", torch)
Tensor hann_window(int64_t window_length, bool periodic, std::optional<DType> dtype) {
  return hamming_window(window_length, periodic, 0.5, 0.5, dtype);
}

/// 0.42 - 0.5 cos(2πn / N) + 0.08 cos(4πn / N).
TORCHLET_OP("blackman_window(int window_length, bool periodic=True, *, $FACTORY) -> Tensor", torch)
Tensor blackman_window(int64_t window_length, bool periodic, std::optional<DType> dtype) {
  return sample(window_length, periodic, dtype, [](double x, double /*a*/, double /*b*/) {
    return 0.42 - (0.5 * cosine_of_turns(x)) + (0.08 * cosine_of_turns(2 * x));
  });
}

/// A triangle.
TORCHLET_OP("bartlett_window(int window_length, bool periodic=True, *, $FACTORY) -> Tensor", torch)
Tensor bartlett_window(int64_t window_length, bool periodic, std::optional<DType> dtype) {
  return sample(window_length, periodic, dtype,
                [](double x, double /*a*/, double /*b*/) { return 1 - std::abs((2 * x) - 1); });
}

/// The modified Bessel function of the first kind and order zero, which shapes Kaiser's window.
TORCHLET_OP("i0(Tensor self) -> Tensor", torch, method, method_, special)
Tensor i0(const Tensor& self) {
  return map_as_floats(self, [](simd::Float4 x) {
#pragma clang loop unroll(disable)
    for (int lane = 0; lane < 4; ++lane) {
      x[lane] = std::isinf(x[lane]) ? NAN : static_cast<float>(bessel_i0(x[lane]));  // As PyTorch has it.
    }
    return x;
  });
}

/// Kaiser's window, which a larger `beta` narrows.
TORCHLET_OP("kaiser_window(int window_length, bool periodic=True, float beta=12.0, *, $FACTORY) -> Tensor", torch)
Tensor kaiser_window(int64_t window_length, bool periodic, double beta, std::optional<DType> dtype) {
  const auto shape = [](double x, double width, double peak) {
    return bessel_i0(2 * width * std::sqrt(x * (1 - x))) / peak;
  };
  return sample(window_length, periodic, dtype, shape, beta, bessel_i0(beta));
}

}  // namespace torchlet::ops
