#include "graph/rewriter.h"

#include <algorithm>

namespace torchlet::graph {

void Rewriter::survey() {
  uses_.assign(replacements_.size(), 0);
  producers_.assign(replacements_.size(), nullptr);
  const auto count = [&](const Source& source) { ++uses_[source.from]; };
  graph_.outputs.for_each_register(count);
  writes_before_.assign(graph_.nodes.size() + 1, 0);
  for (size_t at = 0; Node& node : graph_.nodes) {
    writes_before_[at + 1] = writes_before_[at] + (node.mutates() || !node.branches.empty() ? 1 : 0);
    ++at;
    node.for_each_register(count);
    if (!node.outputs.empty() && node.outputs[0] != kNoRegister) producers_[node.outputs[0]] = &node;
  }
}

bool Rewriter::reads_later_results(const Node& node) const {
  return std::ranges::any_of(node.outputs, [&](Register output) {
    return output != kNoRegister && output != node.outputs[0] && uses_[output] > 0;
  });
}

Node* Rewriter::sole_producer(const Source* source) const {
  return producer(source) != nullptr && uses_[source->from] == 1 ? producer(source) : nullptr;
}

void Rewriter::replace_in(Source& source) {
  if (source.from != kNoRegister && replacements_[source.from]) source = *replacements_[source.from];
  for (Source& item : source.items) replace_in(item);
}

void Rewriter::apply_replacements(Node& node) {
  for (auto& [name, source] : node.arguments) {
    replace_in(source);
    source.collapse();
  }
}

void Rewriter::replace(Node& node, const Source& source) {
  if (!node.outputs.empty() && node.outputs[0] != kNoRegister) {
    replacements_[node.outputs[0]] = source;
    // The source loses this reader, and gains the result's.
    if (source.from != kNoRegister) uses_[source.from] += uses_[node.outputs[0]] - 1;
  }
  node.op.clear();
}

void Rewriter::finish_pass(bool drops_unread) {
  replace_in(graph_.outputs);
  if (drops_unread) {
    survey();
    for (size_t at = graph_.nodes.size(); at-- > 0;) {
      Node& node = graph_.nodes[at];
      const auto is_unread = [&](Register output) { return output == kNoRegister || uses_[output] == 0; };
      const bool has_effect = node.mutates() || node.op.starts_with("_assert");
      if (!node.op.empty() && (has_effect || !std::ranges::all_of(node.outputs, is_unread))) continue;
      node.for_each_register([&](const Source& source) { --uses_[source.from]; });
      node.op.clear();
    }
  }
  std::erase_if(graph_.nodes, [](const Node& node) { return node.op.empty(); });
}

}  // namespace torchlet::graph
