#pragma once

#include <optional>

#include "graph/arithmetic.h"
#include "graph/graph.h"
#include "ops/schema.h"

namespace torchlet::graph {

/// A node matched to what runs it, with its constant arguments in place.
struct Call {
  /// An argument that comes from registers.
  struct Patch {
    size_t slot;
    Source source;
    /// Set for a number, which may need putting in the argument's own form.
    const Argument* argument;
  };

  /// One of these is set, unless the node is a `cond`, whose slots are its predicate and its operands.
  const Overload* overload = nullptr;
  const ScalarOperator* scalar_operator = nullptr;
  Values slots;
  std::vector<Patch> patches;

  /// Looks the node up in the op table, by its name and its arguments' names and kinds.
  static std::optional<Call> resolve(const Node& node);

  Value run() const { return overload != nullptr ? run_bound(*overload, slots.data()) : scalar_operator->apply(slots); }
};

}  // namespace torchlet::graph
