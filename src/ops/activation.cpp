// Activation functions.
#include "kernels/gelu.h"
#include "kernels/vector_math.h"
#include "ops/activation.gen.h"
#include "ops/arithmetic.gen.h"
#include "ops/clamping.gen.h"
#include "ops/comparison.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/generator.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using simd::Float4;

// A bound or a threshold, as the tensor's own kind of number: it never changes the dtype.
Scalar number_for(const Tensor& self, Scalar value) {
  check_numeric(self.dtype());
  if (!is_integral(self.dtype())) return value;
  check_in_range(value, DType::kInt64);
  const Scalar truncated = value.to<int64_t>();
  check_in_range(truncated, self.dtype());
  return truncated;
}

Float4 leak(Float4 x, Float4 slope) { return x > 0.0F ? x : x * slope; }

Tensor leak_by(const Tensor& self, const Tensor& slopes) {
  check_dtype(self, DType::kFloat32, "input");
  static constexpr Formula kFormula = {
      .floats = kernels::float_loop<2>([](Float4 x, Float4 slope) { return leak(x, slope); })};
  return elementwise(kFormula, {self, slopes});
}

Float4 hard_sigmoid(Float4 x) {
  return simd::clamp<0.0F, 6.0F>(x + simd::constant<3.0F>()) * simd::constant<1.0F / 6>();
}

}  // namespace

/// max(input, 0).
TORCHLET_OP("relu(Tensor self) -> Tensor", torch, torch_, method, method_, functional_)
TORCHLET_OP("relu(Tensor self, bool inplace=False) -> Tensor", functional)
Tensor relu(const Tensor& self) {
  check_numeric(self.dtype());
  static constexpr Formula kFormula = {
      .floats = kernels::float_loop<1>([](Float4 x) { return simd::at_least(x, Float4{}); }),
      .integers = kernels::value_loop<1, int64_t>([](int64_t x) { return std::max<int64_t>(x, 0); })};
  return elementwise(kFormula, {self});
}

/// 1 / (1 + exp(-input)).
TORCHLET_OP("sigmoid(Tensor self) -> Tensor", torch, torch_, method, method_, functional)
TORCHLET_OP("expit(Tensor self) -> Tensor", special)
Tensor sigmoid(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::times_sigmoid(simd::constant<1.0F>(), x); });
}

/// The hyperbolic tangent.
TORCHLET_OP("tanh(Tensor self) -> Tensor", torch, torch_, method, method_, functional)
Tensor tanh(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::tanh(x); });
}

/// input × Φ(input), with the normal distribution's Φ or its approximation by tanh.
TORCHLET_OP("gelu(Tensor self, str{none|tanh} approximate='none') -> Tensor", functional)
TORCHLET_OP("gelu(Tensor self, str{none|tanh} approximate='none') -> Tensor", aten_)
Tensor gelu(const Tensor& self, std::string_view approximate) {
  TORCHLET_CHECK(approximate == "none" || approximate == "tanh", "approximate must be 'none' or 'tanh', got '{}'",
                 approximate);
  return elementwise({.floats = kernels::gelu_loop(approximate == "tanh")}, {self});
}

/// Zeroes the elements from -lambd to lambd.
TORCHLET_OP("hardshrink(Tensor self, Scalar lambd=0.5) -> Tensor", torch, method, functional)
Tensor hardshrink(const Tensor& self, double lambd) {
  return map_floats(self, [](Float4 x, Float4 limit) { return simd::abs(x) <= limit ? Float4{} : x; }, lambd);
}

/// Moves each element towards zero by `lambd`, stopping there.
TORCHLET_OP("softshrink(Tensor self, Scalar lambd=0.5) -> Tensor", functional)
Tensor softshrink(const Tensor& self, double lambd) {
  TORCHLET_CHECK(lambd >= 0 && lambd <= std::numeric_limits<float>::max(),
                 "lambd must be finite and not negative, got {}", lambd);
  return map_floats(
      self, [](Float4 x, Float4 limit) { return x - simd::at_most(simd::at_least(x, -limit), limit); }, lambd);
}

/// input - tanh(input).
TORCHLET_OP("tanhshrink(Tensor self) -> Tensor", functional)
Tensor tanhshrink(const Tensor& self) { return sub(self, tanh(self)); }

/// Replaces the elements that are not above `threshold` with `value`.
TORCHLET_OP("threshold(Tensor self, Scalar threshold, Scalar value) -> Tensor", torch, torch_, functional_)
TORCHLET_OP("threshold(Tensor self, Scalar threshold, Scalar value, bool inplace=False) -> Tensor", functional)
Tensor threshold(const Tensor& self, Scalar threshold, Scalar value) {
  if (is_integral(self.dtype())) return where(le(self, number_for(self, threshold)), number_for(self, value), self);
  return map_floats(
      self, [](Float4 x, Float4 limit, Float4 other) { return x <= limit ? other : x; }, threshold.to<float>(),
      value.to<float>());
}

/// Limits each element to [min_val, max_val].
TORCHLET_OP("hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor", functional_)
TORCHLET_OP("hardtanh(Tensor self, Scalar min_val=-1.0, Scalar max_val=1.0, bool inplace=False) -> Tensor", functional)
TORCHLET_OP("hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor", aten)
Tensor hardtanh(const Tensor& self, Scalar min_val, Scalar max_val) {
  TORCHLET_CHECK(!(min_val.to<double>() > max_val.to<double>()), "min_val must not exceed max_val, got {} and {}",
                 min_val, max_val);
  TORCHLET_CHECK(self.dtype() != DType::kUInt8 || min_val.to<double>() > -1,
                 "min_val must not be negative for uint8, got {}", min_val);
  return clamp(self, number_for(self, min_val), number_for(self, max_val));
}

/// Limits each element to [0, 6].
TORCHLET_OP("relu6(Tensor self, bool inplace=False) -> Tensor", functional)
TORCHLET_OP("relu6(Tensor self) -> Tensor", aten_)
Tensor relu6(const Tensor& self) { return hardtanh(self, 0, 6); }

/// input where it is positive, and negative_slope × input elsewhere.
TORCHLET_OP("leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor", functional_)
TORCHLET_OP("leaky_relu(Tensor self, Scalar negative_slope=0.01, bool inplace=False) -> Tensor", functional)
Tensor leaky_relu(const Tensor& self, double negative_slope) {
  return map_floats(self, [](Float4 x, Float4 slope) { return leak(x, slope); }, negative_slope);
}

/// `leaky_relu` with one slope, or with one for each channel of dimension 1.
TORCHLET_OP("prelu(Tensor self, Tensor weight) -> Tensor", torch, method, functional)
Tensor prelu(const Tensor& self, const Tensor& weight) {
  check_dtype(weight, DType::kFloat32, "weight");
  const int64_t channels = self.dim() > 1 ? self.size(1) : 1;
  TORCHLET_CHECK(weight.dim() <= 1 && (weight.numel() == 1 || weight.numel() == channels),
                 "weight must be a vector of 1 slope or of one for each channel ({}), got shape {}", channels,
                 weight.shape());
  if (weight.numel() == 1) return leaky_relu(self, *weight.data<float>());

  Dims shape = Dims::filled(self.dim() - 1, 1);
  shape[0] = channels;
  return leak_by(self, view(weight, shape));
}

TORCHLET_FRAGMENT(SLOPES, "Scalar lower=0.125, Scalar upper=0.3333333333333333, bool training=False")

/// `leaky_relu` with slopes drawn from [lower, upper) in training, and otherwise their mean.
TORCHLET_OP("rrelu(Tensor self, $SLOPES, Generator? generator=None) -> Tensor", torch, torch_, functional_)
TORCHLET_OP("rrelu(Tensor self, $SLOPES, bool inplace=False) -> Tensor", functional)
Tensor rrelu(const Tensor& self, double lower, double upper, bool training) {
  TORCHLET_CHECK(lower <= upper, "lower must not exceed upper, got {} and {}", lower, upper);
  if (!training) return leaky_relu(self, (lower + upper) / 2);
  return leak_by(self, draw_lazily(self.shape(), Distribution::uniform(lower, upper)));
}

/// input where it is positive, and alpha × (exp(input) - 1) elsewhere.
TORCHLET_OP("elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor", functional_)
TORCHLET_OP("elu(Tensor self, Scalar alpha=1.0, bool inplace=False) -> Tensor", functional)
TORCHLET_OP("elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor", aten)
Tensor elu(const Tensor& self, double alpha, double scale, double input_scale) {
  const auto function = [](Float4 x, Float4 above, Float4 below, Float4 rate) {
    return x > 0.0F ? x * above : simd::expm1(x * rate) * below;
  };
  return map_floats(self, function, scale, alpha * scale, input_scale);
}

/// input where it is positive, and alpha × (exp(input / alpha) - 1) elsewhere.
TORCHLET_OP("celu(Tensor self, Scalar alpha=1.0) -> Tensor", torch, torch_, functional_)
TORCHLET_OP("celu(Tensor self, Scalar alpha=1.0, bool inplace=False) -> Tensor", functional)
Tensor celu(const Tensor& self, double alpha) {
  TORCHLET_CHECK(alpha != 0, "alpha must not be 0");
  return elu(self, alpha, 1, 1 / alpha);
}

/// `elu`, scaled so that it keeps a mean of 0 and a variance of 1.
TORCHLET_OP("selu(Tensor self) -> Tensor", torch, torch_, functional_)
TORCHLET_OP("selu(Tensor self, bool inplace=False) -> Tensor", functional)
Tensor selu(const Tensor& self) {
  constexpr double kAlpha = 1.6732632423543772;
  constexpr double kScale = 1.0507009873554805;
  return elu(self, kAlpha, kScale);
}

/// input × sigmoid(input).
TORCHLET_OP("silu(Tensor self, bool inplace=False) -> Tensor", functional)
TORCHLET_OP("silu(Tensor self) -> Tensor", aten_)
Tensor silu(const Tensor& self) {
  return map_floats(self, [](Float4 x) { return simd::times_sigmoid(x, x); });
}

/// input × tanh(softplus(input)).
TORCHLET_OP("mish(Tensor self, bool inplace=False) -> Tensor", functional)
TORCHLET_OP("mish(Tensor self) -> Tensor", aten_)
Tensor mish(const Tensor& self) {
  // tanh(ln(1 + e)) is n / (n + 2), with n = e (e + 2).
  return map_floats(self, [](Float4 x) {
    constexpr float kSaturation = 20;
    const Float4 e = simd::exp(simd::at_most(x, simd::splat(kSaturation)));
    const Float4 n = e * (e + 2.0F);
    return x * (n / (n + 2.0F));
  });
}

/// input / 6 + 1 / 2, limited to [0, 1].
TORCHLET_OP("hardsigmoid(Tensor self, bool inplace=False) -> Tensor", functional)
TORCHLET_OP("hardsigmoid(Tensor self) -> Tensor", aten_)
Tensor hardsigmoid(const Tensor& self) {
  return map_floats(self, [](Float4 x) { return hard_sigmoid(x); });
}

/// input × hardsigmoid(input).
TORCHLET_OP("hardswish(Tensor self, bool inplace=False) -> Tensor", functional)
TORCHLET_OP("hardswish(Tensor self) -> Tensor", aten_)
Tensor hardswish(const Tensor& self) {
  return map_floats(self, [](Float4 x) { return x * hard_sigmoid(x); });
}

/// log(1 + exp(beta × input)) / beta, or the input itself where beta × input is above `threshold`.
TORCHLET_OP("softplus(Tensor self, Scalar beta=1, Scalar threshold=20) -> Tensor", functional)
Tensor softplus(const Tensor& self, double beta, double threshold) {
  const auto function = [](Float4 x, Float4 rate, Float4 inverse, Float4 limit) {
    const Float4 scaled = x * rate;
    const Float4 smooth = simd::at_least(scaled, Float4{}) + simd::log1p(simd::exp_of_negative(-simd::abs(scaled)));
    return scaled > limit ? x : smooth * inverse;
  };
  return map_floats(self, function, beta, 1 / beta, threshold);
}

/// log(sigmoid(input)), without underflow.
TORCHLET_OP("logsigmoid(Tensor self) -> Tensor", functional)
TORCHLET_OP("log_sigmoid(Tensor self) -> Tensor", aten)
Tensor logsigmoid(const Tensor& self) { return softplus(self, -1, simd::kInfinity); }

/// input / (1 + |input|).
TORCHLET_OP("softsign(Tensor self) -> Tensor", functional)
Tensor softsign(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return x / (1.0F + simd::abs(x)); });
}

/// The first half along `dim`, times the sigmoid of the second.
TORCHLET_OP("glu(Tensor self, int dim=-1) -> Tensor", functional)
Tensor glu(const Tensor& self, int64_t dim) {
  TORCHLET_CHECK(self.dim() > 0 && self.size(dim) % 2 == 0, "dimension {} must have an even size, got shape {}", dim,
                 self.shape());
  static constexpr Formula kFormula = {
      .floats = kernels::float_loop<2>([](Float4 x, Float4 gate) { return simd::times_sigmoid(x, gate); })};
  const int64_t half = self.size(dim) / 2;
  return elementwise(kFormula, {narrow(self, dim, 0, half), narrow(self, dim, half, half)});
}

TORCHLET_FRAGMENT(NOISE,
                  "Tensor self, Tensor noise, Scalar lower=0.125, Scalar upper=0.3333333333333333, bool training=False")

/// Outside training, `noise` is left as it is.
TORCHLET_OP("rrelu_with_noise($NOISE) -> Tensor", aten)
Tensor rrelu_with_noise(const Tensor& self, const Tensor& /*noise*/, double lower, double upper) {
  return rrelu(self, lower, upper);
}

TORCHLET_OP("rrelu_with_noise_functional($NOISE) -> (Tensor, Tensor)", aten)
TensorPair rrelu_with_noise_functional(const Tensor& self, const Tensor& noise, double lower, double upper) {
  return {rrelu(self, lower, upper), noise};
}

}  // namespace torchlet::ops
