// `nn.init`: ways to fill a weight in place. `uniform_` and `normal_` are with the random ops.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/arithmetic.gen.h"
#include "ops/clamping.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/init.gen.h"
#include "ops/random.gen.h"
#include "ops/reduction.gen.h"
#include "ops/statistics.gen.h"
#include "ops/transcendental.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using std::numbers::sqrt2;
using std::numbers::sqrt3;

void check_rank(const Tensor& tensor, int least, int most = kMaxDims) {
  TORCHLET_CHECK(tensor.dim() >= least && tensor.dim() <= most,
                 "tensor must have from {} to {} dimensions, got shape {}", least, most, tensor.shape());
}

// How many inputs feed each output (dimension 1), or how many outputs each input feeds (dimension 0).
double fan(const Tensor& tensor, int dim) {
  check_rank(tensor, 2);
  return std::max(static_cast<double>(tensor.size(dim) * tensor.shape().slice(2).product()), 1.0);
}

double xavier_deviation(const Tensor& tensor, double gain) {
  return gain * std::sqrt(2 / (fan(tensor, 0) + fan(tensor, 1)));
}

double kaiming_deviation(const Tensor& tensor, double a, std::string_view mode, std::string_view nonlinearity) {
  return calculate_gain(nonlinearity, a) / std::sqrt(fan(tensor, mode == "fan_in" ? 1 : 0));
}

Tensor uniform_with_deviation(const Tensor& tensor, double deviation) {
  return uniform_(tensor, -sqrt3 * deviation, sqrt3 * deviation);
}

}  // namespace

TORCHLET_FRAGMENT(NONLINEARITY,
                  "str{linear|conv1d|conv2d|conv3d|conv_transpose1d|conv_transpose2d|conv_transpose3d|sigmoid|tanh|"
                  "relu|leaky_relu|selu}")
TORCHLET_FRAGMENT(XAVIER, "Tensor(a!) tensor, float gain=1.0, Generator? generator=None")
TORCHLET_FRAGMENT(KAIMING,
                  "Tensor(a!) tensor, float a=0, str{fan_in|fan_out} mode='fan_in', $NONLINEARITY "
                  "nonlinearity='leaky_relu', Generator? generator=None")

/// The factor by which to scale the weights that feed a nonlinearity. `param` is the slope of 'leaky_relu'.
TORCHLET_OP("calculate_gain($NONLINEARITY nonlinearity, float? param=None) -> float", init)
double calculate_gain(std::string_view nonlinearity, std::optional<double> param) {
  constexpr double kDefaultSlope = 0.01;
  const double slope = param.value_or(kDefaultSlope);
  if (nonlinearity == "leaky_relu") return std::sqrt(2 / (1 + (slope * slope)));
  if (nonlinearity == "relu") return sqrt2;
  if (nonlinearity == "tanh") return 5.0 / 3;
  return nonlinearity == "selu" ? 3.0 / 4 : 1;
}

/// Fills a tensor with `val`.
TORCHLET_OP("constant_(Tensor(a!) tensor, Scalar val) -> Tensor(a!)", init)
Tensor constant_(const Tensor& tensor, Scalar val) { return fill_(tensor, val); }

/// Fills a tensor with zeros.
TORCHLET_OP("zeros_(Tensor(a!) tensor) -> Tensor(a!)", init)
Tensor zeros_(const Tensor& tensor) { return fill_(tensor, 0); }

/// Fills a tensor with ones.
TORCHLET_OP("ones_(Tensor(a!) tensor) -> Tensor(a!)", init)
Tensor ones_(const Tensor& tensor) { return fill_(tensor, 1); }

/// Makes a matrix the identity.
TORCHLET_OP("eye_(Tensor(a!) tensor) -> Tensor(a!)", init)
Tensor eye_(const Tensor& tensor) {
  check_rank(tensor, 2, 2);
  return copy_(tensor, eye(tensor.size(0), tensor.size(1)));
}

/// Makes a convolution's weight pass on as many of each group's input channels as it can.
TORCHLET_OP("dirac_(Tensor(a!) tensor, int groups=1) -> Tensor(a!)", init)
Tensor dirac_(const Tensor& tensor, int64_t groups) {
  constexpr int kMostDims = 5;
  check_rank(tensor, 3, kMostDims);
  TORCHLET_CHECK(groups > 0 && tensor.size(0) % groups == 0, "groups must divide dimension 0, got {} and shape {}",
                 groups, tensor.shape());
  if (tensor.numel() == 0) return tensor;

  const Tensor result = zeros(tensor.shape());
  Tensor centre = result;
  while (centre.dim() > 2) centre = select(centre, -1, centre.size(-1) / 2);
  const int64_t outputs = tensor.size(0) / groups;
  copy_(unflatten(centre, 0, {groups, outputs}), eye(outputs, tensor.size(1)));
  return copy_(tensor, result);
}

/// Fills a tensor from the part of a normal distribution that lies in [a, b].
TORCHLET_OP(
    "trunc_normal_(Tensor(a!) tensor, float mean=0.0, float std=1.0, float a=-2.0, float b=2.0, Generator? "
    "generator=None) -> Tensor(a!)",
    init)
Tensor trunc_normal_(const Tensor& tensor, double mean, double std, double a, double b) {
  TORCHLET_CHECK(std > 0 && a <= b, "needs a positive std and a ≤ b, got std {}, a {} and b {}", std, a, b);
  // Uniform numbers go through the inverse of the distribution function. At ±1 that is infinite, and would put an
  // occasional weight on a far bound.
  constexpr double kBelowOne = 1 - 0x1p-24;
  const double scale = std * sqrt2;
  const auto level = [&](double bound) { return erf(scalar_tensor((bound - mean) / scale)); };
  const Tensor levels = clamp(lerp(level(a), level(b), rand(tensor.shape(), tensor.dtype())), -kBelowOne, kBelowOne);
  return assign(tensor, clamp(add(mul(erfinv(levels), scale), mean), a, b));
}

/// Fills a weight uniformly, with a standard deviation of gain × √(2 / (fan_in + fan_out)).
TORCHLET_OP("xavier_uniform_($XAVIER) -> Tensor(a!)", init)
Tensor xavier_uniform_(const Tensor& tensor, double gain) {
  return uniform_with_deviation(tensor, xavier_deviation(tensor, gain));
}

/// Fills a weight normally, with a standard deviation of gain × √(2 / (fan_in + fan_out)).
TORCHLET_OP("xavier_normal_($XAVIER) -> Tensor(a!)", init)
Tensor xavier_normal_(const Tensor& tensor, double gain) { return normal_(tensor, 0, xavier_deviation(tensor, gain)); }

/// Fills a weight uniformly, with a standard deviation of the nonlinearity's gain / √fan.
TORCHLET_OP("kaiming_uniform_($KAIMING) -> Tensor(a!)", init)
Tensor kaiming_uniform_(const Tensor& tensor, double a, std::string_view mode, std::string_view nonlinearity) {
  return uniform_with_deviation(tensor, kaiming_deviation(tensor, a, mode, nonlinearity));
}

/// Fills a weight normally, with a standard deviation of the nonlinearity's gain / √fan.
TORCHLET_OP("kaiming_normal_($KAIMING) -> Tensor(a!)", init)
Tensor kaiming_normal_(const Tensor& tensor, double a, std::string_view mode, std::string_view nonlinearity) {
  return normal_(tensor, 0, kaiming_deviation(tensor, a, mode, nonlinearity));
}

/// Fills a weight, seen as a matrix, with random orthogonal rows or columns of length `gain`.
TORCHLET_OP("orthogonal_($XAVIER) -> Tensor(a!)", init)
Tensor orthogonal_(const Tensor& tensor, double gain) {
  check_rank(tensor, 2);
  if (tensor.numel() == 0) return tensor;
  const int64_t rows = tensor.size(0);
  const int64_t columns = tensor.numel() / rows;

  // Gram-Schmidt. Projecting twice removes what rounding leaves the first time.
  const Tensor basis = randn({std::min(rows, columns), std::max(rows, columns)}, tensor.dtype());
  for (int64_t done = 0; done < basis.size(0); ++done) {
    const Tensor earlier = narrow(basis, 0, 0, done);
    Tensor vector = select(basis, 0, done);
    for (int pass = 0; pass < 2; ++pass)
      vector = sub(vector, sum(mul(earlier, sum(mul(earlier, vector), {1}, true)), {0}));
    copy_(select(basis, 0, done), normalize(vector, 2, {0}));
  }
  return copy_(tensor, reshape(mul(rows <= columns ? basis : transpose(basis, 0, 1), gain), tensor.shape()));
}

}  // namespace torchlet::ops
