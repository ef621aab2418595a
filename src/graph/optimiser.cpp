#include "graph/optimiser.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/aliases.h"
#include "graph/dispatch.h"
#include "ops/arithmetic.gen.h"
#include "ops/view.gen.h"

namespace torchlet::graph {
namespace {

bool is_random(const Node& node) {
  return node.op.find("rand") != std::string::npos || node.op.find("dropout") != std::string::npos ||
         node.is_one_of(
             " bernoulli normal normal_functional uniform exponential multinomial poisson rrelu gumbel_softmax ");
}

bool is_fixed(const Value* value) { return value != nullptr && value->is_scalar(); }

// Some op gives another result, or fails, if its input lies otherwise in memory.
bool depends_on_strides(Graph& graph) {
  for (Node& node : graph.nodes) {
    if (node.op.starts_with("as_strided") || node.is_one_of(" view_as_complex sym_stride sym_storage_offset ") ||
        node.target == "aten.view.dtype") {
      return true;
    }
    for (Graph& branch : node.branches) {
      if (depends_on_strides(branch)) return true;
    }
  }
  return false;
}

class Optimiser {
 public:
  Optimiser(Graph& graph, const Values& state) : graph_(graph), state_(state), replacements_(state.size()) {}

  // An in-place op on a new tensor that nothing else sees is the plain op, which the other passes understand.
  void drop_in_place_forms() {
    survey();
    for (Node& node : graph_.nodes) {
      if (!node.is_float || !node.is_one_of(" add_ sub_ mul_ div_ relu_ relu6_ hardtanh_ clamp_ hardswish_ silu_ "))
        continue;
      const Node* producer = sole_producer(node.find("input"));
      if (producer != nullptr && Aliases::makes_new_tensor(*producer)) node.op.pop_back();
    }
  }

  // Decomposed programs use ops that also give statistics or indices, which cost time and are seldom read.
  void drop_unread_results() {
    survey();
    for (Node& node : graph_.nodes) {
      if (node.outputs.size() < 2 ||
          !node.is_one_of(" native_layer_norm native_group_norm max_pool2d_with_indices max_pool3d_with_indices ") ||
          reads_later_results(node)) {
        continue;
      }
      node.op =
          node.op.starts_with("max") ? node.op.substr(0, node.op.find("_with")) : node.op.substr(node.op.find('_') + 1);
      node.outputs.resize(1);
    }
  }

  // Gives the unwritten state to the nodes as constants.
  Tensors put_in_state(const Aliases& aliases) {
    Tensors fixed;
    for (Register value = 0; value < state_.size(); ++value) {
      if (!state_[value].is_tensor() || aliases.is_written(value)) continue;
      replacements_[value] = constant(state_[value]);
      fixed.push_back(state_[value].to_tensor());
    }
    return fixed;
  }

  void simplify(const Aliases& aliases, const Passes& passes) {
    survey();
    const bool strides_matter = depends_on_strides(graph_);
    for (Node& node : graph_.nodes) {
      apply_replacements(node);
      const bool is_private = std::ranges::none_of(node.outputs, [&](Register output) {
        return output != kNoRegister && (aliases.is_written(output) || aliases.is_returned(output));
      });
      // Our strides need not be those that the export saw, so a view that is only read may have to copy.
      if (!node.outputs.empty() && node.outputs[0] != kNoRegister && !aliases.is_written(node.outputs[0]))
        allow_copy(node);
      if (passes.drop_copies && !strides_matter && is_needless(node, aliases, is_private)) {
        replace(node, *node.find("input"));
      } else if (passes.fold_constants && is_private) {
        fold(node);
      }
    }
    finish_pass(passes.fold_constants);
  }

  void fold_batch_norms() {
    survey();
    for (Node& node : graph_.nodes) {
      apply_replacements(node);
      if (!node.is_one_of(" batch_norm _native_batch_norm_legit_no_training ")) continue;
      Node* convolution = sole_producer(node.find("input"));
      if (!reads_later_results(node) && convolution != nullptr && scale_filters(*convolution, node))
        replace(node, *node.find("input"));
    }
    finish_pass(false);
  }

  void fuse_activations() {
    survey();
    for (Node& node : graph_.nodes) {
      if (!node.is_float || !node.is_one_of(" relu relu6 hardtanh ")) continue;
      const Value zero = 0.0;
      const Value top = node.op == "relu" ? Value(INFINITY) : Value(6.0);
      const Value default_least = -1.0;
      const Value default_most = 1.0;
      const Value* least = node.op == "hardtanh" ? node.constant("min_val", default_least) : &zero;
      const Value* most = node.op == "hardtanh" ? node.constant("max_val", default_most) : &top;
      if (!is_fixed(least) || !is_fixed(most) || node.find("input") == nullptr) continue;

      // The fused node takes the add's place, so that it reads the operands when the add would have.
      Node* sum = sole_producer(node.find("input"));
      const bool is_residual = sum != nullptr && sum->op == "add" && sum->arguments.size() == 2 &&
                               sum->arguments[0].second.value.is_tensor() && sum->arguments[1].second.value.is_tensor();
      Node fused{.target = "aten._add_clamp", .op = "_add_clamp", .outputs = node.outputs};
      fused.set("input", is_residual ? sum->arguments[0].second : *node.find("input"));
      fused.set("other", is_residual ? sum->arguments[1].second : Source{});
      // The first may be written over, which a constant must never be.
      if (fused.arguments[0].second.is_constant()) std::swap(fused.arguments[0].second, fused.arguments[1].second);
      if (fused.arguments[0].second.is_constant()) continue;
      fused.set("min", constant(*least));
      fused.set("max", constant(*most));
      node.op.clear();
      *(is_residual ? sum : &node) = std::move(fused);
    }
    finish_pass(false);
  }

  void pack_products() {
    const Value none;
    const Value one = 1;
    for (Node& node : graph_.nodes) {
      if (!node.is_float || !node.is_one_of(" addmm mm matmul ")) continue;
      const bool has_bias = node.op == "addmm";
      const Source* input = node.find(has_bias ? "mat1" : "input");
      const Value* matrix = node.constant(node.op == "matmul" ? "other" : "mat2", none);
      const Value* bias = has_bias ? node.constant("input", none) : &none;
      const auto is_one = [&](const char* name) {
        const Value* factor = node.constant(name, one);
        return factor != nullptr && *factor == one;
      };
      if (input == nullptr || matrix == nullptr || !matrix->is_tensor() || matrix->to_tensor().dim() != 2 ||
          bias == nullptr || !is_one("alpha") || !is_one("beta")) {
        continue;
      }
      if (has_bias && (!bias->is_tensor() || bias->to_tensor().shape() != Dims{matrix->to_tensor().size(1)})) continue;

      Node linear{.target = "aten.linear", .op = "linear", .outputs = node.outputs, .is_float = true};
      linear.set("input", *input);
      linear.set("weight", constant(ops::t(matrix->to_tensor())));
      linear.set("bias", constant(*bias));
      node = std::move(linear);
    }
  }

  // What the graph writes to stays in registers until now, so that nothing is folded from it.
  void put_in_written_state() {
    for (Register value = 0; value < state_.size(); ++value) {
      if (state_[value].is_tensor()) replacements_[value] = constant(state_[value]);
    }
    for (Node& node : graph_.nodes) apply_replacements(node);
    finish_pass(false);
  }

 private:
  void survey() {
    uses_.assign(state_.size(), 0);
    producers_.assign(state_.size(), nullptr);
    const auto count = [&](const Source& source) { ++uses_[source.from]; };
    graph_.outputs.for_each_register(count);
    for (Node& node : graph_.nodes) {
      node.for_each_register(count);
      if (!node.outputs.empty() && node.outputs[0] != kNoRegister) producers_[node.outputs[0]] = &node;
    }
  }

  bool reads_later_results(const Node& node) const {
    return std::ranges::any_of(node.outputs, [&](Register output) {
      return output != kNoRegister && output != node.outputs[0] && uses_[output] > 0;
    });
  }

  // The node that makes a value which is used once; otherwise null.
  Node* sole_producer(const Source* source) const {
    return source != nullptr && source->from != kNoRegister && uses_[source->from] == 1 ? producers_[source->from]
                                                                                        : nullptr;
  }

  void replace_in(Source& source) {
    if (source.from != kNoRegister && replacements_[source.from]) source = *replacements_[source.from];
    for (Source& item : source.items) replace_in(item);
  }

  void apply_replacements(Node& node) {
    for (auto& [name, source] : node.arguments) {
      replace_in(source);
      source.collapse();
    }
  }

  // Removes a node, whose first result becomes `source`. A node with no op is gone at the end of the pass.
  void replace(Node& node, const Source& source) {
    if (!node.outputs.empty() && node.outputs[0] != kNoRegister) {
      replacements_[node.outputs[0]] = source;
      // The source loses this reader, and gains the result's.
      if (source.from != kNoRegister) uses_[source.from] += uses_[node.outputs[0]] - 1;
    }
    node.op.clear();
  }

  void finish_pass(bool drops_unread) {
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

  static void allow_copy(Node& node) {
    if (node.op == "view_as") node.op = "reshape_as";
    if (node.is_one_of(" view _unsafe_view ") && node.find("size") != nullptr) {
      node.op = "reshape";
      node.arguments.back().first = "shape";
    }
  }

  bool is_needless(Node& node, const Aliases& aliases, bool is_private) const {
    const Source* input = node.find("input");
    if (input == nullptr || node.outputs.size() != 1 || node.outputs[0] == kNoRegister) return false;
    // Dropout in training was refused at load.
    if (node.op.ends_with("dropout") || node.is_one_of(" alias detach ")) return !aliases.is_written(node.outputs[0]);
    // With several readers, each might have to make the copy for itself.
    return node.is_one_of(" clone contiguous lift_fresh_copy ") && is_private && uses_[node.outputs[0]] == 1 &&
           input->from != kNoRegister && !aliases.is_written(input->from);
  }

  void fold(Node& node) {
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
      if (node.outputs[at] != kNoRegister) replacements_[node.outputs[at]] = constant(leaves[at]);
    }
    node.op.clear();
  }

  // Gives a convolution the scale and shift of the batch norm after it, if all of them are known.
  static bool scale_filters(Node& convolution, Node& norm) {
    const Value none;
    const Value no = false;
    const std::array<const Value*, 10> known = {
        convolution.constant("weight", none), convolution.constant("bias", none),
        norm.constant("running_mean", none),  norm.constant("running_var", none),
        norm.constant("weight", none),        norm.constant("bias", none),
        norm.constant("eps", none),           norm.constant("training", no),
        convolution.constant("groups", none), convolution.constant("transposed", no)};
    if (!convolution.op.starts_with("conv") || std::ranges::count(known, nullptr) > 0) return false;
    const auto [weight, bias, mean, variance, gain, shift, eps, training, groups, transposed] = known;
    // Without a batch dimension, the norm's channels are not the convolution's.
    if (*training != no || !weight->is_tensor() || mean->is_none() || variance->is_none() ||
        convolution.rank != weight->to_tensor().dim()) {
      return false;
    }

    const ErrorSubject subject(norm.op.c_str());
    Tensor scale = ops::rsqrt(ops::add(variance->to_tensor(), eps->to_double()));
    if (!gain->is_none()) scale = ops::mul(scale, gain->to_tensor());
    Tensor offset =
        ops::mul(bias->is_none() ? ops::neg(mean->to_tensor()) : ops::sub(bias->to_tensor(), mean->to_tensor()), scale);
    if (!shift->is_none()) offset = ops::add(offset, shift->to_tensor());

    // A transposed convolution's filters are [groups × inputs, outputs, ...], and any other's [outputs, ...].
    const Tensor filters = weight->to_tensor();
    const bool is_transposed = *transposed != no || convolution.op.starts_with("conv_transpose");
    const int64_t count = is_transposed && !groups->is_none() ? groups->to_int() : 1;
    const Dims shape = {count, is_transposed ? filters.size(0) / std::max<int64_t>(count, 1) : 1,
                        filters.size(is_transposed ? 1 : 0), -1};
    const Tensor scaled = ops::mul(ops::reshape(filters, shape), ops::reshape(scale, {count, 1, -1, 1}));
    convolution.set("weight", constant(ops::reshape(scaled, filters.shape())));
    convolution.set("bias", constant(offset));
    return true;
  }

  Graph& graph_;
  const Values& state_;
  /// By register.
  std::vector<std::optional<Source>> replacements_;
  std::vector<int> uses_;
  std::vector<Node*> producers_;
};

}  // namespace

Tensors optimise(Graph& graph, const Values& state, const Passes& passes) {
  Optimiser optimiser(graph, state);
  if (passes.drop_copies) optimiser.drop_in_place_forms();
  if (passes.drop_copies) optimiser.drop_unread_results();
  const Aliases aliases(graph, state);
  Tensors fixed = optimiser.put_in_state(aliases);
  optimiser.simplify(aliases, passes);
  if (passes.fold_batch_norm) optimiser.fold_batch_norms();
  if (passes.fuse_activations) optimiser.fuse_activations();
  if (passes.pack_products) optimiser.pack_products();
  optimiser.put_in_written_state();
  for (Node& node : graph.nodes) {
    for (Graph& branch : node.branches) optimise(branch, Values(static_cast<size_t>(branch.register_count)), passes);
  }
  return fixed;
}

}  // namespace torchlet::graph
