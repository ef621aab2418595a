// Passes on matrix products, and on what surrounds them in a Transformer.
#include <algorithm>

#include "graph/passes.h"
#include "ops/view.gen.h"

namespace torchlet::graph {
namespace {

// How far ahead a product looks for others to take on. Those further off would only keep their results for longer.
constexpr ptrdiff_t kMostNodesAhead = 24;

// Undefined unless the argument is a known tensor.
Tensor known_tensor(const Source* source) {
  return source != nullptr && source->is_constant() && source->value.is_tensor() ? source->value.to_tensor() : Tensor();
}

// A decomposed `matmul` may repeat its weight over the batch, whose size need not be known, and use `bmm`.
Tensor find_repeated_matrix(const Rewriter& rewriter, const Source* batch, int depth = 0) {
  constexpr int kMostViews = 4;
  if (const Tensor known = known_tensor(batch); known.defined()) {
    return known.dim() == 3 && known.size(0) > 0 && (known.size(0) == 1 || known.stride(0) == 0)
               ? ops::select(known, 0, 0)
               : Tensor();
  }
  Node* node = rewriter.producer(batch);
  if (node == nullptr || !node->is_one_of(" expand view reshape ") || node->arguments.size() != 2 ||
      depth == kMostViews)
    return {};
  const Source* input = node->find("input");
  const Tensor matrix = node->op == "expand" ? known_tensor(input) : find_repeated_matrix(rewriter, input, depth + 1);
  const std::vector<Source>& sizes = node->arguments[1].second.items;
  if (!matrix.defined() || matrix.dim() != 2 || sizes.size() != 3) return {};
  const auto keeps = [&](int dim) { return sizes[dim + 1].is_constant() && sizes[dim + 1].value == matrix.size(dim); };
  return keeps(0) && keeps(1) ? matrix : Tensor();
}

// A `linear` with a known matrix, and a known bias for each of its rows or none.
bool is_usual_linear(Node* node) {
  if (node == nullptr || node->op != "linear" || !node->is_float || node->outputs.size() != 1 ||
      node->find("input") == nullptr) {
    return false;
  }
  const Tensor weight = known_tensor(node->find("weight"));
  const Source* bias = node->find("bias");
  return weight.defined() && weight.dim() == 2 &&
         (bias == nullptr || (bias->is_constant() && bias->value.is_none()) ||
          (known_tensor(bias).defined() && known_tensor(bias).shape() == Dims{weight.size(0)}));
}

// Makes the first of some usual linears compute them all.
void merge_linears(std::span<Node* const> linears) {
  const Value none;
  Node merged{.target = "aten._linears", .op = "_linears"};
  Values parameters;
  for (Node* linear : linears) {
    parameters.push_back(*linear->constant("weight", none));
    parameters.push_back(*linear->constant("bias", none));
    merged.outputs.push_back(linear->outputs[0]);
    linear->op.clear();
  }
  merged.set("input", *linears[0]->find("input"));
  merged.set("parameters", constant(Value(std::move(parameters))));
  *linears[0] = std::move(merged);
}

// A decomposed `linear` flattens its input and reshapes its result, neither of which a GELU minds.
void fuse_gelus(Rewriter& rewriter) {
  const Value exact = "none";
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    if (node.op != "gelu" || node.constant("approximate", exact) == nullptr) continue;
    Node* last = rewriter.sole_producer(node.find("input"));
    Node* linear = last != nullptr && last->op == "reshape" ? rewriter.sole_producer(last->find("input")) : last;
    if (!is_usual_linear(linear)) continue;
    merge_linears(std::span(&linear, 1));
    linear->set("gelu", constant(*node.constant("approximate", exact)));
    last->outputs = node.outputs;
    node.op.clear();
  }
  rewriter.finish_pass(false);
}

// Equal for linears that read the same rows, even if each flattens them for itself.
std::tuple<Register, bool, int64_t> rows_of(const Rewriter& rewriter, Node& linear) {
  const Source* input = linear.find("input");
  Node* before = rewriter.producer(input);
  const bool is_flattened = before != nullptr && before->op == "reshape" && before->rank == 2 &&
                            before->find("input") != nullptr && !rewriter.may_write_between(*before, linear);
  return {(is_flattened ? before->find("input") : input)->from, is_flattened,
          known_tensor(linear.find("weight")).size(1)};
}

void merge_neighbours(Rewriter& rewriter) {
  rewriter.survey();
  std::vector<Node>& nodes = rewriter.graph().nodes;
  for (auto first = nodes.begin(); first != nodes.end(); ++first) {
    if (!is_usual_linear(&*first)) continue;
    const auto rows = rows_of(rewriter, *first);
    std::vector<Node*> linears;
    for (auto next = first; next != nodes.end() && next - first < kMostNodesAhead; ++next) {
      if (rewriter.may_write_between(*first, *next)) break;
      if (is_usual_linear(&*next) && rows_of(rewriter, *next) == rows) linears.push_back(&*next);
    }
    if (linears.size() > 1 && std::get<0>(rows) != kNoRegister) merge_linears(linears);
  }
  rewriter.finish_pass(true);
}

// The fused node takes the add's place, so that it reads the operands when the add would have.
void fuse_norms(Rewriter& rewriter) {
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    Node* sum = node.op == "layer_norm" ? rewriter.sole_producer(node.find("input")) : nullptr;
    const auto is_known = [](const auto& argument) {
      return argument.first == "input" || argument.second.is_constant();
    };
    if (sum == nullptr || sum->op != "add" || sum->arguments.size() != 2 ||
        !sum->arguments[0].second.value.is_tensor() || !std::ranges::all_of(node.arguments, is_known))
      continue;
    for (const auto& [name, source] : sum->arguments) node.set(name, source);
    node.target = "aten._add_layer_norm";
    node.op = "_add_layer_norm";
    *sum = std::exchange(node, {});
  }
  rewriter.finish_pass(false);
}

}  // namespace

void pack_products(Rewriter& rewriter) {
  const Value none;
  const Value one = 1;
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    if (!node.is_float || !node.is_one_of(" addmm bmm mm matmul ")) continue;
    const bool has_bias = node.op == "addmm";
    const Source* input = node.find(has_bias ? "mat1" : "input");
    const Source* right = node.find(node.op == "matmul" ? "other" : "mat2");
    const Tensor matrix = node.op == "bmm" ? find_repeated_matrix(rewriter, right) : known_tensor(right);
    const Value* bias = has_bias ? node.constant("input", none) : &none;
    const auto is_one = [&](const char* name) {
      const Value* factor = node.constant(name, one);
      return factor != nullptr && *factor == one;
    };
    if (input == nullptr || !matrix.defined() || matrix.dim() != 2 || bias == nullptr || !is_one("alpha") ||
        !is_one("beta")) {
      continue;
    }
    if (has_bias && (!bias->is_tensor() || bias->to_tensor().shape() != Dims{matrix.size(1)})) continue;

    Node linear{.target = "aten.linear", .op = "linear", .outputs = node.outputs, .is_float = true};
    linear.set("input", *input);
    linear.set("weight", constant(ops::t(matrix)));
    linear.set("bias", constant(*bias));
    node = std::move(linear);
  }
  rewriter.finish_pass(true);
}

void fuse_products(Rewriter& rewriter) {
  fuse_gelus(rewriter);
  merge_neighbours(rewriter);
  fuse_norms(rewriter);
}

}  // namespace torchlet::graph
