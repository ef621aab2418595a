// What the optimiser's passes share: who makes and reads each value, and how to replace one.
#pragma once

#include <optional>

#include "graph/graph.h"

namespace torchlet::graph {

/// A pass calls `survey`, changes nodes in order, and ends with `finish_pass`. It removes a node by clearing its `op`.
class Rewriter {
 public:
  explicit Rewriter(Graph& graph) : graph_(graph), replacements_(static_cast<size_t>(graph.register_count)) {}

  Graph& graph() const { return graph_; }

  /// Counts each value's readers and finds its producer, for the functions below.
  void survey();
  int uses(Register value) const { return uses_[value]; }
  /// The node whose first result this is; otherwise null.
  Node* producer(const Source* source) const {
    return source != nullptr && source->from != kNoRegister ? producers_[source->from] : nullptr;
  }
  /// The same, if the value is read only once.
  Node* sole_producer(const Source* source) const;
  /// Something reads a result other than the first.
  bool reads_later_results(const Node& node) const;
  /// `first`, or a node between it and `last`, may write to a tensor.
  bool may_write_between(const Node& first, const Node& last) const {
    return writes_before_[&first - graph_.nodes.data()] != writes_before_[&last - graph_.nodes.data()];
  }

  /// Makes `source` stand for a value, in each node that is given to `apply_replacements` from now on.
  void substitute(Register value, Source source) { replacements_[value] = std::move(source); }
  /// Removes a node, whose first result becomes `source`.
  void replace(Node& node, const Source& source);
  void apply_replacements(Node& node);

  /// Erases the removed nodes, and if `drops_unread` those that nothing depends on. Pointers to nodes are then stale.
  void finish_pass(bool drops_unread);

 private:
  void replace_in(Source& source);

  Graph& graph_;
  /// By register.
  std::vector<std::optional<Source>> replacements_;
  std::vector<int> uses_;
  std::vector<Node*> producers_;
  /// By node.
  std::vector<int> writes_before_;
};

}  // namespace torchlet::graph
