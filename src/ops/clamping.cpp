// Keeping elements within bounds.
#include <array>
#include <cmath>
#include <limits>

#include "ops/clamping.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/layout.h"

namespace torchlet::ops {
namespace {

using kernels::float_loop;
using kernels::integer_loop;
using kernels::value_loop;
using simd::Float4;

// The bounds are parameters, and are not NaN.
constexpr auto kBetween = [](Float4 x, Float4 low, Float4 high) { return simd::at_most(simd::at_least(x, low), high); };
constexpr Formula kClampAlone = {.floats = float_loop<1, 2>(kBetween)};
constexpr Formula kClampSum = {
    .floats = float_loop<2, 2>([](Float4 x, Float4 y, Float4 low, Float4 high) { return kBetween(x + y, low, high); })};

template <class ForFloats, class ForIntegers>
constexpr Formula for_ordered_pairs(ForFloats for_floats, ForIntegers for_integers) {
  return {.floats = float_loop<2>(for_floats),
          .integers = integer_loop<2, int64_t>(for_integers),
          .int32s = integer_loop<2, int32_t>(for_integers),
          .bytes = integer_loop<2, uint8_t>(for_integers),
          .checks_numbers = true};
}

bool is_ordinary_number(const std::optional<Operand>& bound) {
  return !bound || (!bound->tensor.defined() && !std::isnan(bound->number.to<float>()));
}

// Only the plan's slot and this call's argument refer to it, so nothing can see it change.
bool is_spent(const Tensor& tensor) {
  return tensor.use_count() == 2 && tensor.storage().references() == 1 && tensor.covers_storage();
}

}  // namespace

/// The larger of each pair, or NaN if either is.
TORCHLET_OP("maximum(Tensor self, Tensor other) -> Tensor", torch, method)
TORCHLET_OP("clamp_min.Tensor(Tensor self, Tensor min:other) -> Tensor", torch, method, method_)
Tensor maximum(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = for_ordered_pairs([](Float4 a, Float4 b) { return simd::maximum(a, b); },
                                                        [](auto a, auto b) { return a > b ? a : b; });
  return elementwise(kFormula, {self, other});
}

/// The smaller of each pair, or NaN if either is.
TORCHLET_OP("minimum(Tensor self, Tensor other) -> Tensor", torch, method)
TORCHLET_OP("clamp_max.Tensor(Tensor self, Tensor max:other) -> Tensor", torch, method, method_)
Tensor minimum(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = for_ordered_pairs([](Float4 a, Float4 b) { return simd::minimum(a, b); },
                                                        [](auto a, auto b) { return a < b ? a : b; });
  return elementwise(kFormula, {self, other});
}

/// Limits each element to [min, max].
TORCHLET_OP("clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor", torch, method, method_)
TORCHLET_OP("clip.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor", torch, method, method_)
Tensor clamp(const Tensor& self, const std::optional<Operand>& min, const std::optional<Operand>& max) {
  TORCHLET_CHECK(min || max, "needs min or max, got neither");
  if (self.dtype() == DType::kFloat32 && is_ordinary_number(min) && is_ordinary_number(max)) {
    return elementwise(
        kClampAlone, {self},
        {min ? min->number.to<float>() : -simd::kInfinity, max ? max->number.to<float>() : simd::kInfinity});
  }
  if (!min || !max) return min ? maximum(self, *min) : minimum(self, *max);

  constexpr auto kClamp = [](auto x, auto low, auto high) {
    return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
  };
  static constexpr Formula kFormula = {.floats = float_loop<3>([](Float4 x, Float4 low, Float4 high) {
                                         return simd::minimum(simd::maximum(x, low), high);
                                       }),
                                       .integers = value_loop<3, int64_t>(kClamp),
                                       .int32s = integer_loop<3, int32_t>(kClamp),
                                       .checks_numbers = true};
  return elementwise(kFormula, {self, *min, *max});
}

/// Replaces NaN with `nan` (or 0), and infinities with `posinf` and `neginf` (or the largest floats).
TORCHLET_OP("nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor", torch, method,
            method_)
Tensor nan_to_num(const Tensor& self, std::optional<double> nan, std::optional<double> posinf,
                  std::optional<double> neginf) {
  if (is_integral(self.dtype())) return clone(self);
  constexpr float kLargest = std::numeric_limits<float>::max();
  const auto replace = [](Float4 x, Float4 for_nan, Float4 for_highest, Float4 for_lowest) {
    const Float4 for_infinity = x > 0.0F ? for_highest : for_lowest;
    const Float4 for_number = simd::abs(x) == simd::kInfinity ? for_infinity : x;
    return simd::is_nan(x) != 0 ? for_nan : for_number;
  };
  return map_floats(self, replace, nan.value_or(0), posinf.value_or(kLargest), neginf.value_or(-kLargest));
}

/// clamp(input + other, min, max) in one pass, written over an input that nothing else needs. The optimiser of
/// exported programs makes it.
TORCHLET_OP("_add_clamp(Tensor self, Tensor? other, float min, float max) -> Tensor", aten)
Tensor add_clamp(const Tensor& self, const Tensor& other, double min, double max) {
  const kernels::FloatParameters bounds = {static_cast<float>(min), static_cast<float>(max)};

  const bool has_sum = other.defined();
  if (self.dtype() != DType::kFloat32 || !is_spent(self) || (has_sum && other.shape() != self.shape())) {
    return has_sum ? elementwise(kClampSum, {self, other}, bounds) : elementwise(kClampAlone, {self}, bounds);
  }
  if (!has_sum) {
    // Every element is treated alike, so their order does not matter.
    const void* elements = locate_for_writing(self).data;
    kClampAlone.floats(static_cast<size_t>(self.numel()), &elements, const_cast<void*>(elements), &bounds);
    return self;
  }
  const Located added = locate(other);
  const Located own = locate_for_writing(self);
  const std::array<kernels::Array, 2> inputs = {own, added};
  kernels::map(self.shape(), inputs, own, {.loop = kClampSum.floats, .parameters = &bounds});
  return self;
}

}  // namespace torchlet::ops
