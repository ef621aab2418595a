// Passes that merge what follows a convolution.
#include <algorithm>
#include <array>
#include <cmath>

#include "graph/passes.h"
#include "ops/arithmetic.gen.h"
#include "ops/view.gen.h"

namespace torchlet::graph {
namespace {

bool is_fixed(const Value* value) { return value != nullptr && value->is_scalar(); }

// Gives a convolution the scale and shift of the batch norm after it, if all of them are known.
bool scale_filters(Node& convolution, Node& norm) {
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

}  // namespace

void fold_batch_norms(Rewriter& rewriter) {
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    rewriter.apply_replacements(node);
    if (!node.is_one_of(" batch_norm _native_batch_norm_legit_no_training ")) continue;
    Node* convolution = rewriter.sole_producer(node.find("input"));
    if (!rewriter.reads_later_results(node) && convolution != nullptr && scale_filters(*convolution, node))
      rewriter.replace(node, *node.find("input"));
  }
  rewriter.finish_pass(false);
}

void fuse_activations(Rewriter& rewriter) {
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    if (!node.is_float || !node.is_one_of(" relu relu6 hardtanh ")) continue;
    const Value zero = 0.0;
    const Value top = node.op == "relu" ? Value(INFINITY) : Value(6.0);
    const Value default_least = -1.0;
    const Value default_most = 1.0;
    const Value* least = node.op == "hardtanh" ? node.constant("min_val", default_least) : &zero;
    const Value* most = node.op == "hardtanh" ? node.constant("max_val", default_most) : &top;
    if (!is_fixed(least) || !is_fixed(most) || node.find("input") == nullptr) continue;

    // The fused node takes the add's place, so that it reads the operands when the add would have.
    Node* sum = rewriter.sole_producer(node.find("input"));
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
  rewriter.finish_pass(false);
}

}  // namespace torchlet::graph
