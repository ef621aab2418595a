#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "graph/arithmetic.h"

namespace torchlet::graph {

/// A formula over sizes. The file writes some as SymPy does, `Add(Symbol('s0'), Integer(1))`, and others in Python,
/// `L['x'].size()[0] % 2 == 0`.
class Formula {
 public:
  /// Gives a variable's number from its text, such as `s0` or `L['x'].size()[0]`; negative if there is none.
  using Variables = std::function<int(std::string_view)>;

  explicit Formula(double constant) : constant_(constant) {}
  /// Gives nothing for text that it cannot read.
  static std::optional<Formula> parse(std::string_view text, const Variables& variables);

  double evaluate(std::span<const double> variables) const;
  /// A variable whose value is NaN, or -1.
  int find_unknown(std::span<const double> variables) const;
  bool is_variable() const { return variable_ >= 0; }
  bool is_constant() const { return variable_ < 0 && operator_ == nullptr; }
  /// With `names` for the variables.
  std::string print(std::span<const std::string> names) const;

 private:
  class Parser;

  double constant_ = 0;
  int variable_ = -1;
  const ScalarOperator* operator_ = nullptr;
  std::vector<Formula> operands_;
};

}  // namespace torchlet::graph
