// Comparisons, and choosing by their results.
#include <functional>

#include "ops/arithmetic.gen.h"
#include "ops/comparison.gen.h"
#include "ops/complex.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/logic.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::value_loop;
using simd::kLanes;

template <class Compare, class T>
[[gnu::flatten]] void compare_elements(size_t count, const void* const* inputs, void* output,
                                       const void* /*parameters*/) {
  const auto* left = static_cast<const T*>(inputs[0]);
  const auto* right = static_cast<const T*>(inputs[1]);
  auto* truths = static_cast<bool*>(output);
  const auto compare_vectors = [&](size_t at) {
    using Vector [[gnu::vector_size(16)]] = T;
    return reinterpret_cast<v128_t>(Compare{}(reinterpret_cast<Vector>(wasm_v128_load(left + at)),
                                              reinterpret_cast<Vector>(wasm_v128_load(right + at))));
  };
  [[maybe_unused]] const auto four = [&](size_t at) {
    if (sizeof(T) == sizeof(float)) return compare_vectors(at);
    return wasm_i16x8_narrow_i32x4(compare_vectors(at), compare_vectors(at + 2));
  };

  constexpr size_t kBytes = sizeof(v128_t);
  size_t at = 0;
  for (; at + kBytes <= count; at += kBytes) {
    if constexpr (sizeof(T) == 1) {
      wasm_v128_store(truths + at, wasm_i8x16_neg(compare_vectors(at)));
    } else {
      const v128_t low = wasm_i16x8_narrow_i32x4(four(at), four(at + kLanes));
      const v128_t high = wasm_i16x8_narrow_i32x4(four(at + (2 * kLanes)), four(at + (3 * kLanes)));
      wasm_v128_store(truths + at, wasm_i8x16_neg(wasm_i8x16_narrow_i16x8(low, high)));
    }
  }
#pragma clang loop vectorize(disable)
  for (; at < count; ++at) truths[at] = Compare{}(left[at], right[at]);
}

template <class Compare, bool kIsSwapped = false>
Tensor compare(const Operand& left, const Operand& right) {
  static constexpr Formula kFormula = {.floats = compare_elements<Compare, float>,
                                       .integers = compare_elements<Compare, int64_t>,
                                       .complexes =
                                           [] {
                                             if constexpr (std::is_invocable_v<Compare, Complex, Complex>) {
                                               return value_loop<2, Complex, bool>(Compare{});
                                             } else {
                                               return nullptr;
                                             }
                                           }(),
                                       .int32s = compare_elements<Compare, int32_t>,
                                       .bytes = compare_elements<Compare, uint8_t>,
                                       .result = Formula::Result::kBool,
                                       .is_swapped = kIsSwapped};
  return elementwise(kFormula, {left, right});
}

void choose_four_bytes(size_t count, const void* const* inputs, void* output, const void* /*parameters*/) {
  const auto* condition = static_cast<const bool*>(inputs[0]);
  const auto* chosen = static_cast<const float*>(inputs[1]);
  const auto* other = static_cast<const float*>(inputs[2]);
  for (size_t at = 0; at < count; at += kLanes) {
    const v128_t mask = wasm_i32x4_neg(wasm_u32x4_extend_low_u16x8(wasm_u16x8_load8x8(condition + at)));
    simd::store(static_cast<float*>(output) + at,
                wasm_v128_bitselect(simd::load(chosen + at), simd::load(other + at), mask), count - at);
  }
}

void choose_eight_bytes(size_t count, const void* const* inputs, void* output, const void* /*parameters*/) {
  const auto* condition = static_cast<const bool*>(inputs[0]);
  const auto* chosen = static_cast<const uint64_t*>(inputs[1]);
  const auto* other = static_cast<const uint64_t*>(inputs[2]);
  for (size_t i = 0; i < count; ++i) static_cast<uint64_t*>(output)[i] = (condition[i] ? chosen : other)[i];
}

}  // namespace

/// input == other.
TORCHLET_OP("eq.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor eq(const Tensor& self, const Operand& other) { return compare<std::equal_to<>>(self, other); }

/// input != other.
TORCHLET_OP("ne.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
TORCHLET_OP("not_equal.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, aten_)
Tensor ne(const Tensor& self, const Operand& other) { return compare<std::not_equal_to<>>(self, other); }

/// input < other.
TORCHLET_OP("lt.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
TORCHLET_OP("less.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, aten_)
Tensor lt(const Tensor& self, const Operand& other) { return compare<std::less<>>(self, other); }

/// input <= other.
TORCHLET_OP("le.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
TORCHLET_OP("less_equal.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, aten_)
Tensor le(const Tensor& self, const Operand& other) { return compare<std::less_equal<>>(self, other); }

/// input > other.
TORCHLET_OP("gt.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
TORCHLET_OP("greater.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, aten_)
Tensor gt(const Tensor& self, const Operand& other) { return compare<std::less<>, true>(other, self); }

/// input >= other.
TORCHLET_OP("ge.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
TORCHLET_OP("greater_equal.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, aten_)
Tensor ge(const Tensor& self, const Operand& other) { return compare<std::less_equal<>, true>(other, self); }

/// Whether each element is NaN.
TORCHLET_OP("isnan(Tensor self) -> Tensor", torch, method)
Tensor isnan(const Tensor& self) { return ne(self, self); }

/// Whether each element is infinite.
TORCHLET_OP("isinf(Tensor self) -> Tensor", torch, method)
Tensor isinf(const Tensor& self) {
  if (self.dtype() == DType::kComplex64) return logical_or(isinf(real(self)), isinf(imag(self)));
  return eq(abs(to_float(self)), simd::kInfinity);
}

/// Whether each element is neither infinite nor NaN.
TORCHLET_OP("isfinite(Tensor self) -> Tensor", torch, method)
Tensor isfinite(const Tensor& self) { return eq(mul(self, 0.0), 0.0); }

TORCHLET_FRAGMENT(TOLERANCE, "float rtol=1e-05, float atol=1e-08, bool equal_nan=False")

/// Whether |input - other| ≤ atol + rtol × |other|. An infinity is close only to itself.
TORCHLET_OP("isclose(Tensor self, Tensor other, $TOLERANCE) -> Tensor", torch, method)
Tensor isclose(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  check_dtype(other, self.dtype(), "other");
  TORCHLET_CHECK(rtol >= 0 && atol >= 0, "rtol and atol must not be negative, got {} and {}", rtol, atol);
  const DType dtype = promote_types(self.dtype(), DType::kFloat32);
  const Tensor error = abs(sub(to(self, dtype), to(other, dtype)));
  const Tensor is_within = logical_and(isfinite(error), le(error, add(abs(mul(other, rtol)), atol)));
  // Distinct integers can round to one float.
  const Tensor same = eq(self, other);
  const Tensor close = rtol == 0 && atol == 0 ? same : logical_or(same, is_within);
  return equal_nan ? logical_or(close, logical_and(isnan(self), isnan(other))) : close;
}

/// Whether `isclose` holds everywhere.
TORCHLET_OP("allclose(Tensor self, Tensor other, $TOLERANCE) -> bool", torch, method)
bool allclose(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  return holds_everywhere(isclose(self, other, rtol, atol, equal_nan));
}

/// Whether two tensors have the same shape and elements.
TORCHLET_OP("equal(Tensor self, Tensor other) -> bool", torch, method)
bool equal(const Tensor& self, const Tensor& other) {
  return self.shape() == other.shape() && holds_everywhere(eq(self, other));
}

/// Whether every element is from `least` to `most`. NaN is not.
TORCHLET_OP("lies_within(Tensor self, Scalar least, Scalar most) -> bool")
bool lies_within(const Tensor& self, Scalar least, Scalar most) {
  return holds_everywhere(ge(self, least)) && holds_everywhere(le(self, most));
}

/// Takes `input` where `condition` is true and `other` elsewhere.
TORCHLET_OP("where.self(Tensor condition, Tensor self, Tensor other) -> Tensor", torch)
TORCHLET_OP("where.self(Tensor self, Tensor condition, Tensor other) -> Tensor", method)
Tensor where(const Tensor& condition, const Operand& self, const Operand& other) {
  check_dtype(condition, DType::kBool, "condition");
  static constexpr Formula kFormula = {.floats = choose_four_bytes,
                                       .integers = choose_eight_bytes,
                                       .complexes = choose_eight_bytes,
                                       .int32s = choose_four_bytes,
                                       .has_condition = true,
                                       .checks_numbers = true};
  return elementwise(kFormula, {condition, self, other});
}

}  // namespace torchlet::ops
