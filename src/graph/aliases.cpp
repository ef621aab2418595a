#include "graph/aliases.h"

#include <map>
#include <numeric>

namespace torchlet::graph {

bool Aliases::makes_new_tensor(const Node& node) {
  // The common ones are enough: any other is taken to return a view, which only costs an optimisation.
  return node.is_one_of(
      " add sub mul div neg pow sqrt rsqrt exp log clone cat stack where masked_fill eq ne lt le gt ge mean sum "
      "conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution linear addmm mm bmm matmul "
      "batch_norm _native_batch_norm_legit_no_training layer_norm native_layer_norm group_norm native_group_norm "
      "relu relu6 hardtanh clamp sigmoid tanh gelu silu hardswish hardsigmoid prelu leaky_relu softmax _softmax "
      "embedding index_select im2col lstm gru lstm_cell gru_cell max_pool2d adaptive_avg_pool2d "
      "scaled_dot_product_attention lift_fresh_copy _to_copy copy slice_scatter select_scatter sym_size zeros_like "
      "ones_like full_like empty_like new_zeros new_ones new_full new_empty _add_clamp "
      "sin cos erf reciprocal elu log_softmax _log_softmax gather avg_pool2d roll index_put scatter index_copy ");
}

Aliases::Aliases(Graph& graph, const Values& state)
    : parents_(static_cast<size_t>(graph.register_count)), is_written_(parents_.size()), is_returned_(parents_.size()) {
  std::iota(parents_.begin(), parents_.end(), 0);

  // Weights may be tied, and the caller may pass one tensor twice.
  std::map<const void*, Register> by_storage;
  for (Register value = 0; value < state.size(); ++value) {
    if (state[value].is_tensor())
      join(value, by_storage.emplace(&state[value].to_tensor().storage(), value).first->second);
  }
  for (const Register input : graph.inputs) {
    if (input != kNoRegister) join(input, by_storage.emplace(nullptr, input).first->second);
  }

  // A view is always of the first tensor argument, but a branch may return any.
  std::vector<Register> written;
  for (Node& node : graph.nodes) {
    if (makes_new_tensor(node)) continue;
    for (auto& [name, source] : node.arguments) {
      source.for_each_register([&](const Source& viewed) {
        if (!viewed.value.is_tensor()) return;
        if (node.mutates()) written.push_back(viewed.from);
        for (const Register output : node.outputs) join(output, viewed.from);
      });
      if ((source.value.is_tensor() || !source.items.empty()) && node.branches.empty()) break;
    }
  }

  for (const Register value : written) is_written_[root(value)] = 1;
  graph.outputs.for_each_register([&](const Source& source) { is_returned_[root(source.from)] = 1; });

  const auto inputs = by_storage.find(nullptr);
  for (Register value = 0; value < state.size() && inputs != by_storage.end(); ++value) {
    if (state[value].is_tensor() && is_written(value)) exposed_inputs_ = root(inputs->second);
  }
}

Register Aliases::root(Register value) const {
  while (parents_[value] != value) value = parents_[value] = parents_[parents_[value]];
  return value;
}

void Aliases::join(Register first, Register second) {
  if (first != kNoRegister) parents_[root(first)] = root(second);
}

}  // namespace torchlet::graph
