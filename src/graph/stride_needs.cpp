#include "graph/stride_needs.h"

#include <algorithm>

namespace torchlet::graph {

// Strides pass from an op's arguments to its results, so a need passes back the other way.
StrideNeeds::StrideNeeds(Graph& graph, const Aliases& aliases) : is_needed_(static_cast<size_t>(graph.register_count)) {
  for (size_t at = graph.nodes.size(); at-- > 0;) {
    Node& node = graph.nodes[at];
    if (!reads_strides(node, aliases) && !matter_for(node)) continue;
    for (auto& [name, source] : node.arguments) {
      source.for_each_register(
          [&](const Source& argument) { is_needed_[argument.from] |= argument.value.is_tensor(); });
      if (node.mutates()) break;
    }
  }
}

bool StrideNeeds::matter_for(const Node& node) const {
  return std::ranges::any_of(node.outputs, [&](Register output) { return is_needed(output); });
}

bool StrideNeeds::reads_strides(Node& node, const Aliases& aliases) {
  if (node.op.starts_with("as_strided") || node.is_one_of(" view_as_complex sym_stride sym_storage_offset "))
    return true;
  for (Graph& branch : node.branches) {
    const StrideNeeds inner(branch, Aliases(branch, {}));
    if (std::ranges::any_of(branch.inputs, [&](Register input) { return inner.is_needed(input); })) return true;
  }

  // Strides decide whether these give a view or a copy, which a write to either side tells apart.
  const bool may_view = node.is_one_of(" view view_as _unsafe_view reshape reshape_as flatten ravel contiguous ") ||
                        (node.op == "to" && node.find("memory_format") != nullptr);
  return may_view && !node.outputs.empty() && node.outputs[0] != kNoRegister && aliases.is_written(node.outputs[0]);
}

}  // namespace torchlet::graph
