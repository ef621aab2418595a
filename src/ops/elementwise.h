// Broadcasting, type promotion and layout for every elementwise op, which then is only its formula.
#pragma once

#include <initializer_list>

#include "kernels/loops.h"
#include "ops/op.h"

namespace torchlet::ops {

/// An op's loops. The integer dtypes and bool share the int64 loop, which keeps the download small.
struct Formula {
  enum class Result : uint8_t {
    /// The operands' promoted dtype.
    kPromoted,
    /// The same, but integers become floats.
    kFloat,
    /// The loops write bool.
    kBool,
  };

  /// A dtype whose loop is null is refused.
  kernels::Loop floats = nullptr;
  kernels::Loop integers = nullptr;
  kernels::Loop complexes = nullptr;
  /// If set, computes int32 and narrower dtypes four at a time. Only the commonest ops have one.
  kernels::Loop int32s = nullptr;
  /// If set, computes bool and uint8 as they are, without widening them.
  kernels::Loop bytes = nullptr;
  Result result = Result::kPromoted;
  /// The first operand is a bool tensor, which takes no part in promotion.
  bool has_condition = false;
  /// A loop refuses some values.
  bool may_throw = false;
  /// A number that the promoted dtype cannot hold is refused. Otherwise it wraps, as in PyTorch.
  bool checks_numbers = false;
  /// The operands come in the opposite order to the op's, whose first has most say in the result's strides.
  bool is_swapped = false;
};

using Operands = std::initializer_list<Operand>;

/// The dtype that PyTorch computes in: tensors with dimensions count first, then those without, then numbers.
DType promoted_dtype(std::span<const Operand> operands);

/// Throws if `dtype` is bool.
void check_numeric(DType dtype);

Tensor elementwise(const Formula& formula, Operands operands, const kernels::FloatParameters& parameters = {});

/// A function of one float tensor. The lambda takes a `Float4`, then one more for each of `parameters`.
template <class Function, class... Parameters>
Tensor map_floats(const Tensor& self, Function /*function*/, Parameters... parameters) {
  static constexpr Formula kFormula = {.floats = kernels::float_loop<1, sizeof...(Parameters)>(Function{})};
  return elementwise(kFormula, {self}, {static_cast<float>(parameters)...});
}

/// As `map_floats`, and integers are converted first, as `torch.sqrt` does.
template <class Function>
Tensor map_as_floats(const Tensor& self, Function /*function*/) {
  static constexpr Formula kFormula = {.floats = kernels::float_loop<1>(Function{}), .result = Formula::Result::kFloat};
  return elementwise(kFormula, {self});
}

}  // namespace torchlet::ops
