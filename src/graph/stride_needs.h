#pragma once

#include "graph/aliases.h"

namespace torchlet::graph {

/// Which of a graph's values must keep the strides that PyTorch gives them. It errs towards keeping.
class StrideNeeds {
 public:
  StrideNeeds(Graph& graph, const Aliases& aliases);

  /// If one of its results lay otherwise in memory, some later op might give another result, or fail.
  bool matter_for(const Node& node) const;

 private:
  bool is_needed(Register value) const { return value != kNoRegister && is_needed_[value] != 0; }
  static bool reads_strides(Node& node, const Aliases& aliases);

  std::vector<uint8_t> is_needed_;
};

}  // namespace torchlet::graph
