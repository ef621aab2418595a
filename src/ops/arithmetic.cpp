// Elementwise arithmetic.
#include <cmath>

#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/transcendental.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::float_loop;
using kernels::value_loop;
using simd::Float4;

// The loops of an operator that means the same for every dtype. Integers are unsigned here so that they wrap.
template <size_t kInputs, class Function>
constexpr Formula for_all_dtypes(Function function) {
  return {.floats = float_loop<kInputs>(function),
          .integers = value_loop<kInputs, uint64_t>(function),
          .complexes = value_loop<kInputs, Complex>(function)};
}

bool is_bool(const Operand& operand) {
  return operand.tensor.defined() ? operand.tensor.dtype() == DType::kBool
                                  : operand.number.kind() == Scalar::Kind::kBool;
}

bool is_one(Scalar alpha) { return alpha.to<double>() == 1; }

// `alpha` takes the dtype of the sum, and never changes it.
Tensor add_scaled(const Tensor& self, const Operand& other, Scalar alpha, int sign) {
  const std::array<Operand, 2> operands = {self, other};
  const bool is_whole = is_integral(promoted_dtype(operands));
  TORCHLET_CHECK(!is_whole || !alpha.is_float(), "alpha must be an integer for integer tensors, got {}", alpha);
  Scalar factor = is_whole ? Scalar(sign * alpha.to<int64_t>()) : Scalar(sign * alpha.to<double>());
  if (is_bool(self) && is_bool(other)) factor = alpha.to<bool>();

  static constexpr Formula kFormula = for_all_dtypes<3>([](auto a, auto b, auto scale) { return a + (b * scale); });
  return elementwise(kFormula, {self, other, factor});
}

int64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? integer_power(base, exponent % 2 == 0 ? 0 : 1) : 0;
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) result *= square;
  }
  return static_cast<int64_t>(result);
}

}  // namespace

/// input + alpha × other.
TORCHLET_OP("add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor", torch, method, method_)
Tensor add(const Tensor& self, const Operand& other, Scalar alpha) {
  static constexpr Formula kFormula = for_all_dtypes<2>([](auto a, auto b) { return a + b; });
  return is_one(alpha) ? elementwise(kFormula, {self, other}) : add_scaled(self, other, alpha, 1);
}

/// input - alpha × other.
TORCHLET_OP("sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor", torch, method, method_)
Tensor sub(const Tensor& self, const Operand& other, Scalar alpha) {
  TORCHLET_CHECK(!is_bool(self) && !is_bool(other), "cannot subtract with dtype bool; convert it first");
  static constexpr Formula kFormula = for_all_dtypes<2>([](auto a, auto b) { return a - b; });
  return is_one(alpha) ? elementwise(kFormula, {self, other}) : add_scaled(self, other, alpha, -1);
}

/// input × other.
TORCHLET_OP("mul.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor mul(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = for_all_dtypes<2>([](auto a, auto b) { return a * b; });
  return elementwise(kFormula, {self, other});
}

/// input / other, in floats.
TORCHLET_OP("div.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor div(const Tensor& self, const Operand& other) {
  constexpr auto kDivide = [](auto a, auto b) { return a / b; };
  static constexpr Formula kFormula = {.floats = float_loop<2>(kDivide),
                                       .complexes = value_loop<2, Complex>(kDivide),
                                       .result = Formula::Result::kFloat};
  return elementwise(kFormula, {self, other});
}

/// input + value × tensor1 × tensor2.
TORCHLET_OP("addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor", torch, method, method_)
Tensor addcmul(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, Scalar value) {
  if (!is_one(value)) return add(self, mul(tensor1, tensor2), value);
  static constexpr Formula kFormula = for_all_dtypes<3>([](auto a, auto b, auto c) { return a + (b * c); });
  return elementwise(kFormula, {self, tensor1, tensor2});
}

/// -input.
TORCHLET_OP("neg(Tensor self) -> Tensor", torch, method, method_)
Tensor neg(const Tensor& self) {
  TORCHLET_CHECK(!is_bool(self), "cannot negate dtype bool; convert it first");
  static constexpr Formula kFormula = for_all_dtypes<1>([](auto a) { return -a; });
  return elementwise(kFormula, {self});
}

/// The absolute value.
TORCHLET_OP("abs(Tensor self) -> Tensor", torch, method, method_)
Tensor abs(const Tensor& self) {
  TORCHLET_CHECK(!is_bool(self), "needs numbers, got dtype bool");
  if (self.dtype() == DType::kComplex64) return hypot(real(self), imag(self));
  static constexpr Formula kFormula = {.floats = float_loop<1>([](Float4 a) { return simd::abs(a); }),
                                       .integers = value_loop<1, int64_t>([](int64_t a) { return std::abs(a); })};
  return elementwise(kFormula, {self});
}

/// input × input.
TORCHLET_OP("square(Tensor self) -> Tensor", torch, method, method_)
Tensor square(const Tensor& self) { return mul(self, self); }

/// The square root.
TORCHLET_OP("sqrt(Tensor self) -> Tensor", torch, method, method_)
Tensor sqrt(const Tensor& self) {
  return map_as_floats(self, [](Float4 a) { return simd::sqrt(a); });
}

/// 1 / √input.
TORCHLET_OP("rsqrt(Tensor self) -> Tensor", torch, method, method_)
Tensor rsqrt(const Tensor& self) {
  return map_as_floats(self, [](Float4 a) { return 1.0F / simd::sqrt(a); });
}

/// input raised to `exponent`.
TORCHLET_OP("pow.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor", torch, method, method_)
Tensor pow(const Tensor& self, const Operand& exponent) {
  if (!exponent.tensor.defined()) {
    const auto power = exponent.number.to<double>();
    if (self.dtype() == DType::kFloat32 && power == 2) return square(self);
    if (self.dtype() == DType::kFloat32 && power == 0.5) return sqrt(self);
    TORCHLET_CHECK(power >= 0 || !is_integral(self.dtype()) || !is_integral(exponent.number.dtype_beside(self.dtype())),
                   "integers cannot be raised to a negative integer, got {}", exponent.number);
  }
  static constexpr Formula kFormula = {
      .floats = value_loop<2, float>([](float a, float b) { return std::pow(a, b); }),
      .integers = value_loop<2, int64_t>([](int64_t a, int64_t b) { return integer_power(a, b); })};
  return elementwise(kFormula, {self, exponent});
}

/// The larger of each pair, or NaN if either is.
TORCHLET_OP("maximum(Tensor self, Tensor other) -> Tensor", torch, method)
TORCHLET_OP("clamp_min.Tensor(Tensor self, Tensor min:other) -> Tensor", torch, method, method_)
Tensor maximum(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = {
      .floats = float_loop<2>([](Float4 a, Float4 b) { return simd::maximum(a, b); }),
      .integers = value_loop<2, int64_t>([](int64_t a, int64_t b) { return std::max(a, b); })};
  return elementwise(kFormula, {self, other});
}

/// The smaller of each pair, or NaN if either is.
TORCHLET_OP("minimum(Tensor self, Tensor other) -> Tensor", torch, method)
TORCHLET_OP("clamp_max.Tensor(Tensor self, Tensor max:other) -> Tensor", torch, method, method_)
Tensor minimum(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = {
      .floats = float_loop<2>([](Float4 a, Float4 b) { return simd::minimum(a, b); }),
      .integers = value_loop<2, int64_t>([](int64_t a, int64_t b) { return std::min(a, b); })};
  return elementwise(kFormula, {self, other});
}

/// Limits each element to [min, max].
TORCHLET_OP("clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor", torch, method, method_)
Tensor clamp(const Tensor& self, const std::optional<Operand>& min, const std::optional<Operand>& max) {
  TORCHLET_CHECK(min || max, "needs min or max, got neither");
  const Tensor raised = min ? maximum(self, *min) : self;
  return max ? minimum(raised, *max) : raised;
}

}  // namespace torchlet::ops
