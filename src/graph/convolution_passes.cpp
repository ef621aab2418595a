// Passes that merge what follows a convolution.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "graph/passes.h"
#include "kernels/epilogue.h"
#include "ops/arithmetic.gen.h"
#include "ops/view.gen.h"

namespace torchlet::graph {
namespace {

using kernels::Activation;

constexpr const char* kFusedConvolution = "_fused_convolution";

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

// NaN unless the argument is one known number.
float number_of(Node& node, const char* name, double fallback) {
  const Value otherwise = fallback;
  const Value* value = node.constant(name, otherwise);
  if (value != nullptr && value->is_tensor()) {
    const Tensor tensor = value->to_tensor();
    return tensor.numel() == 1 && tensor.dtype() == DType::kFloat32 ? *tensor.data<float>() : NAN;
  }
  return value != nullptr && value->is_scalar() ? static_cast<float>(value->to_double()) : NAN;
}

std::optional<Activation> activation_of(Node& node) {
  constexpr float kSix = 6;
  constexpr float kSteepest = std::numeric_limits<float>::max();
  constexpr double kUsualLeak = 0.01;
  if (!node.is_float || node.find("input") == nullptr) return std::nullopt;

  Activation activation = {.low = NAN};
  if (node.op == "relu") activation = {.low = 0};
  if (node.op == "relu6") activation = {.low = 0, .high = kSix};
  if (node.op == "hardtanh") activation = {number_of(node, "min_val", -1), number_of(node, "max_val", 1)};
  if (node.op == "hardswish") activation = {.low = 0, .high = 1, .slope = 1 / kSix, .shift = 1.0F / 2};
  if (node.is_one_of(" leaky_relu prelu ")) {
    // The gate is a step from the leak up, or down, to 1.
    const float leak = number_of(node, node.op == "prelu" ? "weight" : "negative_slope", kUsualLeak);
    activation = leak > 1 ? Activation{1, leak, -kSteepest, 1} : Activation{leak, 1, kSteepest, 1};
  }
  return activation.low <= activation.high ? std::optional(activation) : std::nullopt;
}

// The sum of two tensors, with no factor.
bool is_plain_sum(const Node* node) {
  return node != nullptr && node->op == "add" && node->is_float && node->arguments.size() == 2 &&
         node->arguments[0].second.value.is_tensor() && node->arguments[1].second.value.is_tensor();
}

// A convolution of a batch of floats, which nothing has been fused into.
bool is_convolution(Node* node) {
  const Value none;
  if (node == nullptr || !node->is_float ||
      !node->is_one_of(" conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution ")) {
    return false;
  }
  const Value* weight = node->constant("weight", none);
  return weight != nullptr && weight->is_tensor() && weight->to_tensor().dim() == node->rank;
}

// Makes a convolution give the result of `last`, which follows from its own.
void fuse(Node& convolution, Node& last, const Activation& activation) {
  if (convolution.op.starts_with("conv_transpose")) convolution.set("transposed", constant(true));
  convolution.target = "aten._fused_convolution";
  convolution.op = kFusedConvolution;
  convolution.outputs = last.outputs;
  convolution.set("low", constant(double{activation.low}));
  convolution.set("high", constant(double{activation.high}));
  convolution.set("slope", constant(double{activation.slope}));
  convolution.set("shift", constant(double{activation.shift}));
  last.op.clear();
}

// The convolution moves to the add's place, where the residual exists, so nothing on the way may change its input.
void fuse_residuals(Rewriter& rewriter, const StrideNeeds& strides) {
  rewriter.survey();
  for (Node& sum : rewriter.graph().nodes) {
    // A sum has the strides of its first operand, and a fused one those of either.
    if (strides.matter_for(sum)) continue;
    for (size_t side = 0; side < 2 && is_plain_sum(&sum); ++side) {
      Node* convolution = rewriter.sole_producer(&sum.arguments[side].second);
      if (!is_convolution(convolution) || rewriter.may_write_between(*convolution, sum)) continue;
      convolution->set("residual", sum.arguments[1 - side].second);
      fuse(*convolution, sum, {});
      std::swap(*convolution, sum);
    }
  }
  rewriter.finish_pass(false);
}

// The fused node takes the add's place, so that it reads the operands when the add would have.
void fuse_clamp(Node& node, Node* sum, const Activation& bounds) {
  Node fused{.target = "aten._add_clamp", .op = "_add_clamp", .outputs = node.outputs};
  fused.set("input", sum != nullptr ? sum->arguments[0].second : *node.find("input"));
  fused.set("other", sum != nullptr ? sum->arguments[1].second : Source{});
  // The first may be written over, which a constant must never be.
  if (fused.arguments[0].second.is_constant() && sum != nullptr)
    std::swap(fused.arguments[0].second, fused.arguments[1].second);
  if (fused.arguments[0].second.is_constant()) return;
  fused.set("min", constant(double{bounds.low}));
  fused.set("max", constant(double{bounds.high}));
  node.op.clear();
  *(sum != nullptr ? sum : &node) = std::move(fused);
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

void fuse_activations(Rewriter& rewriter, const StrideNeeds& strides) {
  fuse_residuals(rewriter, strides);
  rewriter.survey();
  for (Node& node : rewriter.graph().nodes) {
    const std::optional<Activation> activation = activation_of(node);
    if (!activation) continue;
    Node* producer = rewriter.sole_producer(node.find("input"));
    if (is_convolution(producer) || (producer != nullptr && producer->op == kFusedConvolution)) {
      fuse(*producer, node, *activation);
    } else if (!activation->is_gate()) {
      fuse_clamp(node, is_plain_sum(producer) && !strides.matter_for(node) ? producer : nullptr, *activation);
    }
  }
  rewriter.finish_pass(false);
}

}  // namespace torchlet::graph
