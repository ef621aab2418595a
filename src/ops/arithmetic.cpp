// Elementwise arithmetic.
#include <algorithm>
#include <array>
#include <cmath>

#include "ops/arithmetic.gen.h"
#include "ops/clamping.gen.h"
#include "ops/complex.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/rounding.gen.h"
#include "ops/transcendental.gen.h"

namespace torchlet::ops {
namespace {

using kernels::float_loop;
using kernels::integer_loop;
using kernels::pair_loop;
using kernels::value_loop;
using simd::Float4;

// The loops of an operator that treats real and imaginary parts alike. Integers are unsigned here so that they wrap.
template <size_t kInputs, class Function>
constexpr Formula for_each_part(Function function) {
  return {.floats = float_loop<kInputs>(function),
          .integers = integer_loop<kInputs, uint64_t>(function),
          .complexes = pair_loop<kInputs>(function),
          .int32s = integer_loop<kInputs, uint32_t>(function),
          .bytes = integer_loop<kInputs, uint8_t>(function)};
}

Float4 complex_product(Float4 a, Float4 b) {
  const Float4 crossed = __builtin_shufflevector(a, a, 1, 1, 3, 3) * __builtin_shufflevector(b, b, 1, 0, 3, 2);
  return (__builtin_shufflevector(a, a, 0, 0, 2, 2) * b) + (crossed * Float4{-1, 1, -1, 1});
}

// Smith's method, which neither overflows early nor squares the divisor.
Complex complex_quotient(Complex a, Complex b) {
  if (b == Complex()) return {a.real() / 0.0F, a.imag() / 0.0F};
  if (std::abs(b.real()) < std::abs(b.imag())) {
    a = {a.imag(), -a.real()};
    b = {b.imag(), -b.real()};
  }
  const float ratio = b.imag() / b.real();
  const float divisor = b.real() + (b.imag() * ratio);
  return {(a.real() + (a.imag() * ratio)) / divisor, (a.imag() - (a.real() * ratio)) / divisor};
}

bool is_bool(const Operand& operand) {
  return operand.tensor.defined() ? operand.tensor.dtype() == DType::kBool
                                  : operand.number.kind() == Scalar::Kind::kBool;
}

bool is_one(Scalar alpha) { return alpha.to<double>() == 1; }

Tensor add_product(const Operand& base, const Operand& left, const Operand& right) {
  constexpr auto kAddProduct = [](auto a, auto b, auto c) { return a + (b * c); };
  static constexpr Formula kFormula = {
      .floats = float_loop<3>(kAddProduct),
      .integers = value_loop<3, uint64_t>(kAddProduct),
      .complexes = pair_loop<3>([](Float4 a, Float4 b, Float4 c) { return a + complex_product(b, c); })};
  return elementwise(kFormula, {base, left, right});
}

// `alpha` takes the dtype of the sum, and never changes it.
Tensor add_scaled(const Operand& self, const Operand& other, Scalar alpha, int sign) {
  const std::array<Operand, 2> operands = {self, other};
  const DType dtype = promoted_dtype(operands);
  const bool is_whole = is_integral(dtype);
  TORCHLET_CHECK(!is_whole || !alpha.is_float(), "alpha must be an integer for integer tensors, got {}", alpha);
  Scalar factor = is_whole ? Scalar(sign * alpha.to<int64_t>()) : Scalar(sign * alpha.to<double>());
  if (is_bool(self) && is_bool(other)) factor = alpha.to<bool>();
  check_in_range(factor, dtype);

  return add_product(self, other, factor);
}

Tensor subtract(const Operand& left, const Operand& right, Scalar alpha) {
  TORCHLET_CHECK(!is_bool(left) && !is_bool(right), "cannot subtract with dtype bool; convert it first");
  static constexpr Formula kFormula = for_each_part<2>([](auto a, auto b) { return a - b; });
  return is_one(alpha) ? elementwise(kFormula, {left, right}) : add_scaled(left, right, alpha, -1);
}

Tensor divide(const Operand& dividend, const Operand& divisor) {
  static constexpr Formula kFormula = {
      .floats = float_loop<2>([](Float4 a, Float4 b) { return a / b; }),
      .complexes = value_loop<2, Complex>([](Complex a, Complex b) { return complex_quotient(a, b); }),
      .result = Formula::Result::kFloat};
  return elementwise(kFormula, {dividend, divisor});
}

}  // namespace

/// input + alpha × other.
TORCHLET_OP("add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor", torch, method, method_)
Tensor add(const Tensor& self, const Operand& other, Scalar alpha) {
  static constexpr Formula kFormula = for_each_part<2>([](auto a, auto b) { return a + b; });
  if (!is_one(alpha)) return add_scaled(self, other, alpha, 1);
  return self.dtype() == DType::kBool && is_bool(other) ? maximum(self, other) : elementwise(kFormula, {self, other});
}

/// input - alpha × other.
TORCHLET_OP("sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor", torch, method, method_)
TORCHLET_OP("subtract.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor", torch, method, aten_)
Tensor sub(const Tensor& self, const Operand& other, Scalar alpha) { return subtract(self, other, alpha); }

/// other - alpha × input, which is how to write `1 - x`.
TORCHLET_OP("rsub.Tensor(Tensor self, Tensor other, Scalar alpha=1) -> Tensor", torch)
Tensor rsub(const Tensor& self, const Operand& other, Scalar alpha) { return subtract(other, self, alpha); }

/// input × other.
TORCHLET_OP("mul.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
TORCHLET_OP("multiply.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, aten_)
Tensor mul(const Tensor& self, const Operand& other) {
  constexpr auto kMultiply = [](auto a, auto b) { return a * b; };
  static constexpr Formula kFormula = {
      .floats = float_loop<2>(kMultiply),
      .integers = value_loop<2, uint64_t>(kMultiply),
      .complexes = pair_loop<2>([](Float4 a, Float4 b) { return complex_product(a, b); }),
      .int32s = integer_loop<2, uint32_t>(kMultiply)};
  return elementwise(kFormula, {self, other});
}

/// input / other: in floats, or with `rounding_mode`, rounded to a whole number in the operands' own dtype.
TORCHLET_OP("div.Tensor_mode(Tensor self, Tensor other, *, str{trunc|floor}? rounding_mode=None) -> Tensor", torch,
            method, method_)
TORCHLET_OP("divide.Tensor_mode(Tensor self, Tensor other, *, str{trunc|floor}? rounding_mode=None) -> Tensor", torch,
            method, aten_)
TORCHLET_OP("true_divide.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, aten_)
Tensor div(const Tensor& self, const Operand& other, std::optional<std::string_view> rounding_mode) {
  if (!rounding_mode) return divide(self, other);
  if (rounding_mode == "floor") return floor_divide(self, other);
  TORCHLET_CHECK(rounding_mode == "trunc", "rounding_mode must be 'trunc' or 'floor', got '{}'", *rounding_mode);
  return trunc_divide(self, other);
}

/// 1 / input.
TORCHLET_OP("reciprocal(Tensor self) -> Tensor", torch, method, method_)
Tensor reciprocal(const Tensor& self) { return divide(1.0, self); }

/// input + value × tensor1 × tensor2.
TORCHLET_OP("addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor", torch, method, method_)
Tensor addcmul(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, Scalar value) {
  return is_one(value) ? add_product(self, tensor1, tensor2) : add(self, mul(tensor1, tensor2), value);
}

/// input + value × tensor1 / tensor2.
TORCHLET_OP("addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor", torch, method, method_)
Tensor addcdiv(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, Scalar value) {
  TORCHLET_CHECK(!is_integral(tensor1.dtype()) || !is_integral(tensor2.dtype()),
                 "cannot divide integers, got dtypes {} and {}", tensor1.dtype(), tensor2.dtype());
  return add(self, div(tensor1, tensor2), value);
}

/// input + weight × (end - input).
TORCHLET_OP("lerp.Tensor(Tensor self, Tensor end, Tensor weight) -> Tensor", torch, method, method_)
Tensor lerp(const Tensor& self, const Tensor& end, const Operand& weight) {
  check_dtype(self, DType::kFloat32, "input");
  check_dtype(end, DType::kFloat32, "end");
  // Starting from the nearer end makes both ends exact.
  static constexpr Formula kFormula = {.floats = float_loop<3>([](Float4 from, Float4 to, Float4 part) {
                                         return simd::abs(part) < 0.5F ? from + (part * (to - from))
                                                                       : to + ((part - 1.0F) * (to - from));
                                       })};
  return elementwise(kFormula, {self, end, weight});
}

/// -input.
TORCHLET_OP("neg(Tensor self) -> Tensor", torch, method, method_)
TORCHLET_OP("negative(Tensor self) -> Tensor", torch, method, aten_)
Tensor neg(const Tensor& self) {
  TORCHLET_CHECK(!is_bool(self), "cannot negate dtype bool; convert it first");
  static constexpr Formula kFormula = for_each_part<1>([](auto a) { return -a; });
  return elementwise(kFormula, {self});
}

/// The absolute value.
TORCHLET_OP("abs(Tensor self) -> Tensor", torch, method, method_)
TORCHLET_OP("absolute(Tensor self) -> Tensor", torch, method, aten_)
Tensor abs(const Tensor& self) {
  check_numeric(self.dtype());
  if (self.dtype() == DType::kComplex64) return hypot(real(self), imag(self));
  constexpr auto kMagnitude = [](auto a) { return __builtin_elementwise_abs(a); };
  static constexpr Formula kFormula = {.floats = float_loop<1>([](Float4 a) { return simd::abs(a); }),
                                       .integers = integer_loop<1, int64_t>(kMagnitude),
                                       .int32s = integer_loop<1, int32_t>(kMagnitude)};
  return elementwise(kFormula, {self});
}

/// -1, 0 or 1, by the sign of each element. NaN gives 0.
TORCHLET_OP("sign(Tensor self) -> Tensor", torch, method, method_)
Tensor sign(const Tensor& self) {
  static constexpr Formula kFormula = {
      .floats = float_loop<1>([](Float4 a) { return __builtin_convertvector((a < 0.0F) - (a > 0.0F), Float4); }),
      .integers = value_loop<1, int64_t>([](int64_t a) { return std::clamp<int64_t>(a, -1, 1); })};
  return elementwise(kFormula, {self});
}

/// The magnitude of `input` with the sign of `other`.
TORCHLET_OP("copysign.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor copysign(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = {.floats = float_loop<2>([](Float4 a, Float4 b) { return simd::copysign(a, b); }),
                                       .result = Formula::Result::kFloat};
  return elementwise(kFormula, {self, other});
}

/// input × input.
TORCHLET_OP("square(Tensor self) -> Tensor", torch, method, method_)
Tensor square(const Tensor& self) { return is_bool(self) ? to_long(self) : mul(self, self); }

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

}  // namespace torchlet::ops
