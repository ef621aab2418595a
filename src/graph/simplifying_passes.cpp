// Passes that take work away: constants, copies, and results that nothing reads.
#include <algorithm>

#include "graph/dispatch.h"
#include "graph/passes.h"

namespace torchlet::graph {
namespace {

bool is_random(const Node& node) {
  return node.op.find("rand") != std::string::npos || node.op.find("dropout") != std::string::npos ||
         node.is_one_of(
             " bernoulli normal normal_functional uniform exponential multinomial poisson rrelu gumbel_softmax ");
}

void allow_copy(Node& node) {
  if (node.op == "view_as") node.op = "reshape_as";
  if (node.is_one_of(" view _unsafe_view ") && node.find("size") != nullptr) {
    node.op = "reshape";
    node.arguments.back().first = "shape";
  }
}

bool is_needless(const Rewriter& rewriter, Node& node, const Aliases& aliases, bool is_private) {
  const Source* input = node.find("input");
  if (input == nullptr || node.outputs.size() != 1 || node.outputs[0] == kNoRegister) return false;
  // Dropout in training was refused at load.
  if (node.op.ends_with("dropout") || node.is_one_of(" alias detach ")) return !aliases.is_written(node.outputs[0]);
  // With several readers, each might have to make the copy for itself.
  return node.is_one_of(" clone contiguous lift_fresh_copy ") && is_private && rewriter.uses(node.outputs[0]) == 1 &&
         input->from != kNoRegister && !aliases.may_change(input->from);
}

void fold(Rewriter& rewriter, Node& node) {
  const bool is_known =
      std::ranges::all_of(node.arguments, [](const auto& argument) { return argument.second.is_constant(); });
  if (!is_known || node.mutates() || is_random(node) || !node.branches.empty()) return;

  const ErrorSubject subject(node.op.c_str());
  const std::optional<Call> call = Call::resolve(node);
  if (!call) return;
  const Value result = call->run();
  const std::span<const Value> leaves = result.is_list() ? result.items() : std::span(&result, 1);
  if (leaves.size() != node.outputs.size()) return;
  for (size_t at = 0; at < leaves.size(); ++at) {
    if (node.outputs[at] != kNoRegister) rewriter.substitute(node.outputs[at], constant(leaves[at]));
  }
  node.op.clear();
}

bool is_same(const Source& first, const Source& second) {
  if (first.from != second.from || !std::ranges::equal(first.items, second.items, is_same)) return false;
  // 1, 1.0 and true are equal, but give different dtypes; and 0.0 equals -0.0.
  return !first.is_constant() || (first.value.kind() == second.value.kind() && first.value == second.value &&
                                  first.value.repr() == second.value.repr());
}

bool is_same_call(const Node& first, const Node& second) {
  return first.op == second.op && first.target == second.target &&
         std::ranges::equal(first.arguments, second.arguments, [](const auto& left, const auto& right) {
           return left.first == right.first && is_same(left.second, right.second);
         });
}

// Two calls of it with the same arguments can be one. A view sees every write, as its twin would.
bool can_be_shared(Node& node, const Aliases& aliases) {
  if (node.outputs.size() != 1 || node.outputs[0] == kNoRegister) return false;
  if (node.is_one_of(" slice select permute transpose unsqueeze ")) return true;
  bool is_steady = Aliases::makes_new_tensor(node) && node.op != "sym_size" && !aliases.is_written(node.outputs[0]) &&
                   !aliases.is_returned(node.outputs[0]);
  node.for_each_register([&](const Source& source) { is_steady &= !aliases.may_change(source.from); });
  return is_steady;
}

}  // namespace

void drop_in_place_forms(Rewriter& rewriter) {
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    if (!node.is_float ||
        !node.is_one_of(" add_ sub_ mul_ div_ relu_ relu6_ hardtanh_ clamp_ hardswish_ silu_ leaky_relu_ "))
      continue;
    const Node* producer = rewriter.sole_producer(node.find("input"));
    if (producer != nullptr && Aliases::makes_new_tensor(*producer)) node.op.pop_back();
  }
}

void drop_unread_results(Rewriter& rewriter) {
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    if (node.outputs.size() < 2 || rewriter.reads_later_results(node)) continue;
    if (node.is_one_of(" native_layer_norm native_group_norm ")) {
      node.op = node.op.substr(node.op.find('_') + 1);
    } else if (node.is_one_of(" max_pool2d_with_indices max_pool3d_with_indices ")) {
      node.op = node.op.substr(0, node.op.find("_with"));
    } else if (node.op.starts_with("adaptive_max_pool")) {
      // Only the form in `nn.functional` takes this.
      node.arguments.emplace_back("return_indices", constant(false));
    } else {
      continue;
    }
    node.outputs.resize(1);
  }
}

void simplify(Rewriter& rewriter, const Aliases& aliases, const StrideNeeds& strides, const Passes& passes) {
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    rewriter.apply_replacements(node);
    const bool is_private = std::ranges::none_of(node.outputs, [&](Register output) {
      return output != kNoRegister && (aliases.is_written(output) || aliases.is_returned(output));
    });
    // Our strides need not be those that the export saw, so a view that is only read may have to copy.
    if (!node.outputs.empty() && node.outputs[0] != kNoRegister && !aliases.is_written(node.outputs[0]))
      allow_copy(node);
    if (passes.drop_copies && !strides.matter_for(node) && is_needless(rewriter, node, aliases, is_private)) {
      rewriter.replace(node, *node.find("input"));
    } else if (passes.fold_constants && is_private) {
      fold(rewriter, node);
    }
  }
  rewriter.finish_pass(passes.fold_constants);
}

void drop_repeats(Rewriter& rewriter, const Aliases& aliases) {
  Graph& graph = rewriter.graph();
  // Other in-place ops may change a view's shape, which its twin would not see.
  const auto may_reshape = [](const Node& node) {
    return !node.branches.empty() || (node.mutates() && !node.is_one_of(" copy_ add_ mul_ index_put_ masked_fill_ "));
  };
  if (std::ranges::any_of(graph.nodes, may_reshape)) return;

  // Each register's latest readers. Looking further back would take a time that grows with their square.
  constexpr size_t kMostCandidates = 16;
  std::vector<std::vector<Node*>> readers(static_cast<size_t>(graph.register_count));
  rewriter.survey();
  for (Node& node : graph.nodes) {
    rewriter.apply_replacements(node);
    const Source* input = node.find("input");
    if (input == nullptr || input->from == kNoRegister || !input->value.is_tensor() || !can_be_shared(node, aliases))
      continue;
    // The caller may free or reshape one result, and go on using another.
    if (std::ranges::count(graph.outputs.items, node.outputs[0], &Source::from) > 0) continue;

    std::vector<Node*>& earlier = readers[input->from];
    const auto twin = std::ranges::find_if(earlier, [&](const Node* other) { return is_same_call(*other, node); });
    if (twin != earlier.end()) {
      rewriter.replace(node, {.value = input->value, .from = (*twin)->outputs[0]});
      continue;
    }
    if (earlier.size() == kMostCandidates) earlier.erase(earlier.begin());
    earlier.push_back(&node);
  }
  rewriter.finish_pass(false);
}

}  // namespace torchlet::graph
