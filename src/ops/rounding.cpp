// Rounding to whole numbers, and division with a remainder.
#include <cmath>

#include "kernels/doubles.h"
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/rounding.gen.h"

namespace torchlet::ops {
namespace {

using kernels::float_loop;
using kernels::value_loop;
using simd::Float4;

// Integers are whole already.
Tensor round_with(kernels::Loop loop, const Tensor& self) {
  check_numeric(self.dtype());
  return is_integral(self.dtype()) ? clone(self) : elementwise({.floats = loop}, {self});
}

// WebAssembly traps on a zero divisor, and on the one quotient that overflows.
[[gnu::noinline]] int64_t truncated_quotient(int64_t a, int64_t b) {
  TORCHLET_CHECK(b != 0, "cannot divide integers by zero");
  return b == -1 ? static_cast<int64_t>(0 - static_cast<uint64_t>(a)) : a / b;
}

int64_t truncated_rest(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) - (static_cast<uint64_t>(truncated_quotient(a, b)) * b));
}

// Doubles are exact for all but huge quotients, and far quicker than `fmod`'s loop over the bits.
[[gnu::noinline]] Float4 rest_by_doubles(Float4 a, Float4 b) {
  const auto rest_of = [](simd::Double2 x, simd::Double2 y) { return x - (__builtin_elementwise_trunc(x / y) * y); };
  const simd::Double4 dividend = simd::widen(a);
  const simd::Double4 divisor = simd::widen(b);
  Float4 rest =
      simd::copysign(simd::narrow({rest_of(dividend.low, divisor.low), rest_of(dividend.high, divisor.high)}), a);

  const simd::Int4 is_doubtful = ~(simd::abs(a) < simd::abs(b) * 0x1p24F) | simd::is_nan(rest);
  if (simd::any_lane(is_doubtful)) [[unlikely]] {
    for (size_t lane = 0; lane < simd::kLanes; ++lane) rest[lane] = std::fmod(a[lane], b[lane]);
  }
  return rest;
}

// A quotient of 12 bits times each 12-bit half of the divisor is exact, and so is what they leave.
Float4 truncated_rest(Float4 a, Float4 b) {
  constexpr int kHalfBits = 12;
  const Float4 quotient = wasm_f32x4_trunc(a / b);
  const Float4 high = simd::from_bits((simd::bits_of(b) >> kHalfBits) << kHalfBits);
  const Float4 rest = a - (quotient * high) - (quotient * (b - high));
  const Float4 signed_rest = simd::copysign(rest, a);
  const simd::Int4 is_exact = (simd::abs(quotient) < simd::constant<float{1 << kHalfBits}>()) &
                              (simd::abs(rest) < simd::abs(b)) & (signed_rest == rest);
  return wasm_i32x4_all_true(is_exact) ? signed_rest : rest_by_doubles(a, b);
}

// Whether rounding the quotient down differs from truncating it.
template <class T>
auto overshoots(T rest, T divisor) {
  return rest != 0 && (rest < 0) != (divisor < 0);
}

Float4 floored_quotient(Float4 a, Float4 b) {
  const Float4 rest = truncated_rest(a, b);
  const Float4 quotient = simd::nearest((a - rest) / b) + __builtin_convertvector(overshoots(rest, b), Float4);
  const Float4 signed_quotient = quotient == 0 ? simd::copysign(quotient, a / b) : quotient;
  return b == 0 ? a / b : signed_quotient;
}

Tensor divide_with(Formula formula, const Operand& dividend, const Operand& divisor) {
  const std::array operands = {dividend, divisor};
  const DType dtype = promoted_dtype(operands);
  check_numeric(dtype);
  formula.may_throw = is_integral(dtype);
  return elementwise(formula, {dividend, divisor});
}

}  // namespace

/// Rounds down.
TORCHLET_OP("floor(Tensor self) -> Tensor", torch, method, method_)
Tensor floor(const Tensor& self) {
  return round_with(float_loop<1>([](Float4 x) -> Float4 { return wasm_f32x4_floor(x); }), self);
}

/// Rounds up.
TORCHLET_OP("ceil(Tensor self) -> Tensor", torch, method, method_)
Tensor ceil(const Tensor& self) {
  return round_with(float_loop<1>([](Float4 x) -> Float4 { return wasm_f32x4_ceil(x); }), self);
}

/// Rounds towards zero.
TORCHLET_OP("trunc(Tensor self) -> Tensor", torch, method, method_)
TORCHLET_OP("fix(Tensor self) -> Tensor", torch, method, aten_)
Tensor trunc(const Tensor& self) {
  return round_with(float_loop<1>([](Float4 x) -> Float4 { return wasm_f32x4_trunc(x); }), self);
}

/// Rounds to `decimals` places, and halves to even.
TORCHLET_OP("round.decimals(Tensor self, *, int decimals=0) -> Tensor", torch, method, method_)
TORCHLET_OP("special_round(Tensor self, int decimals=0) -> Tensor", aten)
Tensor round(const Tensor& self, int64_t decimals) {
  if (decimals == 0) return round_with(float_loop<1>([](Float4 x) { return simd::nearest(x); }), self);
  check_dtype(self, DType::kFloat32, "input");
  const float scale = std::pow(10.0F, std::abs(static_cast<float>(decimals)));
  return decimals > 0 ? div(round(mul(self, scale)), scale) : mul(round(div(self, scale)), scale);
}

/// input - trunc(input).
TORCHLET_OP("frac(Tensor self) -> Tensor", torch, method, method_)
Tensor frac(const Tensor& self) {
  return map_floats(self, [](Float4 x) { return x - Float4(wasm_f32x4_trunc(x)); });
}

/// input / other, rounded down: Python's `//`.
TORCHLET_OP("floor_divide(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor floor_divide(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = {
      .floats = float_loop<2>([](Float4 a, Float4 b) { return floored_quotient(a, b); }),
      .integers = value_loop<2, int64_t>([](int64_t a, int64_t b) {
        return truncated_quotient(a, b) - ((a < 0) != (b < 0) && truncated_rest(a, b) != 0 ? 1 : 0);
      })};
  return divide_with(kFormula, self, other);
}

/// input / other, rounded towards zero.
TORCHLET_OP("trunc_divide(Tensor self, Tensor other) -> Tensor")
Tensor trunc_divide(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = {
      .floats = float_loop<2>([](Float4 a, Float4 b) -> Float4 { return wasm_f32x4_trunc(a / b); }),
      .integers = value_loop<2, int64_t>([](int64_t a, int64_t b) { return truncated_quotient(a, b); })};
  return divide_with(kFormula, self, other);
}

/// The remainder with the sign of `other`: Python's `%`.
TORCHLET_OP("remainder.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor remainder(const Tensor& self, const Operand& other) {
  constexpr auto kRemainder = [](auto a, auto b) {
    const auto rest = truncated_rest(a, b);
    return overshoots(rest, b) ? rest + b : rest;
  };
  static constexpr Formula kFormula = {.floats = float_loop<2>(kRemainder),
                                       .integers = value_loop<2, int64_t>(kRemainder)};
  return divide_with(kFormula, self, other);
}

/// The remainder with the sign of `input`: JavaScript's `%`.
TORCHLET_OP("fmod.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor fmod(const Tensor& self, const Operand& other) {
  constexpr auto kRest = [](auto a, auto b) { return truncated_rest(a, b); };
  static constexpr Formula kFormula = {.floats = float_loop<2>(kRest), .integers = value_loop<2, int64_t>(kRest)};
  return divide_with(kFormula, self, other);
}

}  // namespace torchlet::ops
