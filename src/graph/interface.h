#pragma once

#include "graph/formula.h"
#include "graph/structure.h"

namespace torchlet::graph {

/// What an exported `forward` takes and returns.
class Interface {
 public:
  /// `inputs` and `outputs` are the user's own, as the file's graph lists them. Adds to `unsupported` any condition on
  /// the inputs that it cannot check.
  Interface(const Value& program, const Values& inputs, const Values& outputs, std::vector<std::string>& unsupported);

  /// Matches a call's arguments to the flat inputs, and checks them against what the export allows.
  Values flatten(ValueList arguments) const;
  Value nest(Values outputs) const;

  /// The inputs, outputs and ranges, as `ProgramDescription` in `web/export.ts` has them.
  Entries describe() const;

 private:
  /// A tensor, a number that may vary, or a value fixed at export.
  struct Leaf {
    std::string path;
    std::optional<DType> dtype;
    /// A tensor's sizes, or a number's one formula.
    std::vector<Formula> sizes;
    Value fixed;
  };
  /// A symbol in the sizes; or with `leaf` set, a size that a condition mentions.
  struct Variable {
    Value least;
    Value most;
    int leaf = -1;
    int dim = -1;
  };

  void read_parameters(const Value& signature);
  std::vector<Leaf> read_leaves(const Value& program, const Values& arguments, std::span<const Structure> structures);
  int symbol_named(std::string_view name, const Value& ranges);
  int size_named(std::string_view text);

  void check(const Values& leaves) const;
  bool solve(const Formula& formula, double size, std::span<double> values) const;
  [[noreturn]] void refuse(const Leaf& leaf, const Value& given, std::span<const double> values) const;
  Value describe(const std::vector<Leaf>& leaves) const;

  /// One for each argument, keyword arguments last.
  std::vector<Structure> parameters_;
  Structure result_;
  std::vector<Leaf> inputs_;
  std::vector<Leaf> outputs_;
  std::vector<std::string> names_;
  std::vector<Variable> variables_;
  std::vector<std::pair<std::string, Formula>> conditions_;
};

}  // namespace torchlet::graph
