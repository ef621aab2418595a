#pragma once

#include "graph/graph.h"

namespace torchlet::graph {

/// Which of a graph's values may share storage, and what becomes of that storage. It errs towards sharing.
class Aliases {
 public:
  /// `state` has the tensor in each register that holds a parameter, a buffer or a constant, and `None` elsewhere.
  Aliases(Graph& graph, const Values& state);

  /// Some node writes to it.
  bool is_written(Register value) const { return is_written_[root(value)] != 0; }
  /// It is written, or is an input while state is written: a caller may pass back state that an earlier call gave.
  bool may_change(Register value) const { return is_written(value) || root(value) == exposed_inputs_; }
  /// The caller will get it, and may write to it.
  bool is_returned(Register value) const { return is_returned_[root(value)] != 0; }

  /// Its result never shares storage with an argument.
  static bool makes_new_tensor(const Node& node);

 private:
  Register root(Register value) const;
  void join(Register first, Register second);

  mutable std::vector<Register> parents_;
  std::vector<uint8_t> is_written_;
  std::vector<uint8_t> is_returned_;
  /// The inputs' root, if any state is written.
  Register exposed_inputs_ = kNoRegister;
};

}  // namespace torchlet::graph
