#pragma once

#include "graph/dispatch.h"

namespace torchlet::graph {

/// A graph made ready to run: each node bound to its op, and each value freed after its last use.
class Plan {
 public:
  /// Every node must resolve.
  explicit Plan(Graph graph);

  /// Takes one value for each of the graph's inputs, and gives its outputs.
  Values run(ValueList inputs);

  /// The ops in order, by their bare names.
  std::vector<std::string> ops() const;

 private:
  struct Step {
    std::string op;
    Call call;
    /// `kNoRegister` for a result that nothing reads.
    std::vector<Register> outputs;
    /// The registers that no later step reads.
    std::vector<Register> last_uses;
    std::vector<Plan> branches;
  };

  Value read(const Source& source) const;
  void run_step(Step& step);
  void store(const Value& result, std::span<const Register>& outputs);
  void clear();

  std::vector<Register> inputs_;
  std::vector<Step> steps_;
  Source outputs_;
  Values registers_;
};

}  // namespace torchlet::graph
