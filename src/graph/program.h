#pragma once

#include "graph/archive.h"
#include "graph/graph.h"
#include "graph/interface.h"
#include "nn/slots.h"

namespace torchlet::graph {

/// All of a .pt2 file but its tensors. It never changes, so clones share it.
struct Program {
  /// A parameter, a buffer or a constant.
  struct State {
    std::string path;
    nn::Slot::Kind kind;
    Register holder;
  };

  explicit Program(const Archive& archive);

  /// Throws unless the program can run.
  void check_runnable() const;

  /// Its inputs and outputs are the user's alone. An update to a buffer or an input is a `copy_` at its end.
  Graph graph;
  std::vector<State> state;
  std::optional<Interface> interface;
  /// How often each op occurs.
  Entries op_counts;
  std::vector<std::string> unsupported;
  /// The ops that were exported in training mode.
  std::vector<std::string> in_training;

 private:
  Values sort_inputs(const Value& signature, const Value& json, Entries& holders);
  Values sort_outputs(const Value& signature, const Value& json, const Value& holders);
  void examine(Graph& part);
};

}  // namespace torchlet::graph
