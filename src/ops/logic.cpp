// Operations on truth values and on bits.
#include <algorithm>
#include <cstring>
#include <functional>

#include "ops/comparison.gen.h"
#include "ops/elementwise.h"
#include "ops/layout.h"
#include "ops/logic.gen.h"

namespace torchlet::ops {
namespace {

using kernels::integer_loop;
using kernels::value_loop;

constexpr uint64_t kIntegerBits = 64;

template <class Function>
constexpr Formula kBitwise = {.integers = integer_loop<2, uint64_t>(Function{}),
                              .int32s = integer_loop<2, uint32_t>(Function{}),
                              .bytes = integer_loop<2, uint8_t>(Function{})};

// Here a whole number from JavaScript can only be an int.
Tensor on_bits(const Formula& formula, const Tensor& self, const Operand& other) {
  const bool is_whole = !other.tensor.defined() && other.number.kind() == Scalar::Kind::kWhole;
  return elementwise(formula, {self, is_whole ? Operand(other.number.to<int64_t>()) : other});
}

Tensor shift(const Formula& formula, const Tensor& self, const Operand& other) {
  Tensor result = on_bits(formula, self, other);
  TORCHLET_CHECK(result.dtype() != DType::kBool, "needs integers, got dtype bool");
  return result;
}

}  // namespace

/// Whether each element is non-zero: the tensor itself if it is bool.
TORCHLET_OP("truths(Tensor self) -> Tensor")
Tensor truths(const Tensor& self) { return self.dtype() == DType::kBool ? self : ne(self, false); }

/// Whether every element of a bool tensor is true.
TORCHLET_OP("holds_everywhere(Tensor self) -> bool")
bool holds_everywhere(const Tensor& self) {
  const Dense<bool> dense(self);
  return std::memchr(dense.data(), 0, static_cast<size_t>(self.numel())) == nullptr;
}

/// input & other.
TORCHLET_OP("bitwise_and.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor bitwise_and(const Tensor& self, const Operand& other) { return on_bits(kBitwise<std::bit_and<>>, self, other); }

/// input | other.
TORCHLET_OP("bitwise_or.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor bitwise_or(const Tensor& self, const Operand& other) { return on_bits(kBitwise<std::bit_or<>>, self, other); }

/// input ^ other.
TORCHLET_OP("bitwise_xor.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor bitwise_xor(const Tensor& self, const Operand& other) { return on_bits(kBitwise<std::bit_xor<>>, self, other); }

/// ~input, which for bool is its negation.
TORCHLET_OP("bitwise_not(Tensor self) -> Tensor", torch, method, method_)
Tensor bitwise_not(const Tensor& self) {
  return bitwise_xor(self, self.dtype() == DType::kBool ? Scalar(true) : Scalar(-1));
}

/// input << other. A count that is negative or too large shifts every bit out.
TORCHLET_OP("bitwise_left_shift.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor bitwise_left_shift(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = {.integers = value_loop<2, uint64_t>([](uint64_t a, uint64_t count) {
                                         return count < kIntegerBits ? a << count : 0;
                                       })};
  return shift(kFormula, self, other);
}

/// input >> other, keeping the sign. A count that is negative or too large shifts every bit out.
TORCHLET_OP("bitwise_right_shift.Tensor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor bitwise_right_shift(const Tensor& self, const Operand& other) {
  static constexpr Formula kFormula = {.integers = value_loop<2, int64_t>([](int64_t a, uint64_t count) {
                                         return a >> std::min(count, kIntegerBits - 1);
                                       })};
  return shift(kFormula, self, other);
}

/// Whether both are non-zero.
TORCHLET_OP("logical_and(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor logical_and(const Tensor& self, const Tensor& other) { return bitwise_and(truths(self), truths(other)); }

/// Whether either is non-zero.
TORCHLET_OP("logical_or(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor logical_or(const Tensor& self, const Tensor& other) { return bitwise_or(truths(self), truths(other)); }

/// Whether exactly one is non-zero.
TORCHLET_OP("logical_xor(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor logical_xor(const Tensor& self, const Tensor& other) { return bitwise_xor(truths(self), truths(other)); }

/// Whether each element is zero.
TORCHLET_OP("logical_not(Tensor self) -> Tensor", torch, method, method_)
Tensor logical_not(const Tensor& self) { return bitwise_not(truths(self)); }

}  // namespace torchlet::ops
