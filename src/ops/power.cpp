// Raising to a power.
#include <cmath>

#include "kernels/vector_math.h"
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/power.gen.h"

namespace torchlet::ops {
namespace {

using kernels::value_loop;
using simd::Float4;

int64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? integer_power(base, exponent % 2 == 0 ? 0 : 1) : 0;
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) result *= square;
  }
  return static_cast<int64_t>(result);
}

Tensor raise(const Operand& base, const Operand& exponent) {
  static constexpr Formula kFormula = {
      .floats = value_loop<2, float>([](float a, float b) { return std::pow(a, b); }),
      .integers = value_loop<2, int64_t>([](int64_t a, int64_t b) { return integer_power(a, b); })};
  return elementwise(kFormula, {base, exponent});
}

// `power` is finite and not whole.
Tensor fractional_power(const Tensor& self, double power) {
  const auto raise = [](Float4 x, Float4 exponent) {
    // Of the negative numbers, only infinity has such a power.
    return simd::exp2(exponent * simd::log2(x == simd::constant<-simd::kInfinity>() ? -x : x));
  };
  return map_floats(self, raise, power);
}

// A float tensor to one of the powers that have a SIMD form, or else `None`.
Tensor simple_power(const Tensor& self, double power) {
  if (power == 1) return clone(self);
  if (power == 2) return square(self);
  if (power == 3) return map_floats(self, [](Float4 x) { return x * x * x; });
  if (power == 4) return square(square(self));
  if (power == 0.5) return sqrt(self);
  if (power == -0.5) return rsqrt(self);
  if (power == -1) return reciprocal(self);
  if (power == -2) return reciprocal(square(self));
  const auto rounded = static_cast<float>(power);
  return self.dtype() == DType::kFloat32 && std::abs(rounded - std::rint(rounded)) > 0 ? fractional_power(self, power)
                                                                                       : Tensor();
}

}  // namespace

/// input raised to `exponent`.
TORCHLET_OP("pow.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor", torch, method, method_)
Tensor pow(const Tensor& self, const Operand& exponent) {
  if (!exponent.tensor.defined()) {
    const auto power = exponent.number.to<double>();
    if (!is_integral(self.dtype())) {
      Tensor result = simple_power(self, power);
      if (result.defined()) return result;
    }
    TORCHLET_CHECK(power >= 0 || !is_integral(self.dtype()) || !is_integral(exponent.number.dtype_beside(self.dtype())),
                   "integers cannot be raised to a negative integer, got {}", exponent.number);
    if (is_integral(exponent.number.dtype_beside(self.dtype()))) check_in_range(exponent.number, self.dtype());
  }
  return raise(self, exponent);
}

/// A number raised to each element of `exponent`.
TORCHLET_OP("pow.Scalar(Scalar self, Tensor exponent) -> Tensor", torch)
Tensor pow(Scalar self, const Tensor& exponent) { return raise(self, exponent); }

}  // namespace torchlet::ops
