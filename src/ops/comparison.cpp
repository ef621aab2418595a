// Comparisons, and choosing by their results.
#include <functional>

#include "ops/comparison.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"

namespace torchlet::ops {
namespace {

using kernels::value_loop;

template <class Compare>
Tensor compare(const Operand& left, const Operand& right) {
  static constexpr Formula kFormula = {.floats = value_loop<2, float, bool>(Compare{}),
                                       .integers = value_loop<2, int64_t, bool>(Compare{}),
                                       .result = Formula::Result::kBool};
  return elementwise(kFormula, {left, right});
}

template <class Bits>
void choose(size_t count, const void* const* inputs, void* output, const void* /*parameters*/) {
  const auto* condition = static_cast<const bool*>(inputs[0]);
  const auto* chosen = static_cast<const Bits*>(inputs[1]);
  const auto* other = static_cast<const Bits*>(inputs[2]);
  for (size_t i = 0; i < count; ++i) static_cast<Bits*>(output)[i] = condition[i] ? chosen[i] : other[i];
}

}  // namespace

/// input == other.
TORCHLET_OP("eq.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor eq(const Tensor& self, const Operand& other) { return compare<std::equal_to<>>(self, other); }

/// input != other.
TORCHLET_OP("ne.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor ne(const Tensor& self, const Operand& other) { return compare<std::not_equal_to<>>(self, other); }

/// input < other.
TORCHLET_OP("lt.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor lt(const Tensor& self, const Operand& other) { return compare<std::less<>>(self, other); }

/// input <= other.
TORCHLET_OP("le.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor le(const Tensor& self, const Operand& other) { return compare<std::less_equal<>>(self, other); }

/// input > other.
TORCHLET_OP("gt.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor gt(const Tensor& self, const Operand& other) { return compare<std::less<>>(other, self); }

/// input >= other.
TORCHLET_OP("ge.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor ge(const Tensor& self, const Operand& other) { return compare<std::less_equal<>>(other, self); }

/// Takes `input` where `condition` is true and `other` elsewhere.
TORCHLET_OP("where.self(Tensor condition, Tensor self, Tensor other) -> Tensor", torch)
TORCHLET_OP("where.self(Tensor self, Tensor condition, Tensor other) -> Tensor", method)
Tensor where(const Tensor& condition, const Operand& self, const Operand& other) {
  check_dtype(condition, DType::kBool, "condition");
  static constexpr Formula kFormula = {
      .floats = choose<uint32_t>, .integers = choose<uint64_t>, .complexes = choose<uint64_t>, .has_condition = true};
  return elementwise(kFormula, {condition, self, other});
}

/// Puts `value` where `mask` is true.
TORCHLET_OP("masked_fill.Scalar(Tensor self, Tensor mask, Tensor value) -> Tensor", torch, method, method_)
Tensor masked_fill(const Tensor& self, const Tensor& mask, const Operand& value) {
  check_dtype(mask, DType::kBool, "mask");
  return contiguous(where(mask, fill_(Tensor::empty({}, self.dtype()), value), self));
}

}  // namespace torchlet::ops
