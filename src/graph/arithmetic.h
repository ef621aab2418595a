// Python's arithmetic on sizes, for a graph's symbolic nodes and for the formulas that constrain its inputs.
#pragma once

#include <span>
#include <string_view>

#include "tensor/value.h"

namespace torchlet::graph {

struct ScalarOperator {
  enum class Result : uint8_t { kLikeOperands, kInt, kFloat, kBool };

  /// What it is called in graphs, in SymPy and in Python, with a space around each name.
  const char* names;
  uint8_t arity;
  Result result;
  /// Doubles hold every size exactly.
  double (*compute)(double a, double b, double c);

  /// Null if there is none.
  static const ScalarOperator* find(std::string_view name);

  /// Throws rather than give an integer that has been rounded.
  Value apply(std::span<const Value> operands) const;
};

}  // namespace torchlet::graph
