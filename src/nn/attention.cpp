#include "nn/attention.h"

#include <cmath>

#include "nn/linear.h"
#include "ops/attention.h"

namespace torchlet::nn {

TensorPair MultiheadAttention::compute(const Tensor& query, const Tensor& key, const Tensor& value,
                                       const Tensor& key_padding_mask, bool need_weights, const Tensor& attn_mask,
                                       bool average_attn_weights, bool is_causal) const {
  // As in PyTorch, `out_proj` only holds tensors, and is never called.
  const Module* projection = out_proj().get();
  TORCHLET_CHECK(projection != nullptr, "out_proj must be a module, got null");
  const ops::MultiHeadAttention attention{.embed_dim = options_.embed_dim(),
                                          .num_heads = options_.num_heads(),
                                          .in_proj_weight = in_proj_weight(),
                                          .q_proj_weight = q_proj_weight(),
                                          .k_proj_weight = k_proj_weight(),
                                          .v_proj_weight = v_proj_weight(),
                                          .in_proj_bias = in_proj_bias(),
                                          .bias_k = bias_k(),
                                          .bias_v = bias_v(),
                                          .out_proj_weight = projection->tensor("weight"),
                                          .out_proj_bias = projection->tensor("bias"),
                                          .key_padding_mask = key_padding_mask,
                                          .attn_mask = attn_mask,
                                          .dropout_p = is_training() ? options_.dropout() : 0,
                                          .add_zero_attn = options_.add_zero_attn(),
                                          .batch_first = options_.batch_first(),
                                          .need_weights = need_weights,
                                          .average_attn_weights = average_attn_weights,
                                          .is_causal = is_causal};
  return attention.run(query, key, value);
}

void MultiheadAttention::build() {
  const int64_t size = option_at_least("embed_dim", 1);
  TORCHLET_CHECK(size % option_at_least("num_heads", 1) == 0, "num_heads must divide embed_dim, got {} and {}",
                 options_.num_heads(), size);
  options_.kdim(options_.kdim().value_or(size)).vdim(options_.vdim().value_or(size));
  const int64_t key_size = option_at_least("kdim", 0);
  const int64_t value_size = option_at_least("vdim", 0);

  const bool is_packed = key_size == size && value_size == size;
  const auto add_weight = [this](const char* name, const Dims& shape, bool wanted) {
    add_parameter(name, shape, xavier_uniform(shape), wanted);
  };
  add_weight("in_proj_weight", {3 * size, size}, is_packed);
  add_weight("q_proj_weight", {size, size}, !is_packed);
  add_weight("k_proj_weight", {size, key_size}, !is_packed);
  add_weight("v_proj_weight", {size, value_size}, !is_packed);
  const auto zero = ops::Distribution::constant(0);
  add_parameter("in_proj_bias", {3 * size}, zero, options_.bias());

  const ModulePtr projection(new Linear(LinearOptions(size, size).bias(options_.bias())));
  projection->set_name("NonDynamicallyQuantizableLinear");
  if (options_.bias()) projection->register_parameter("bias", ops::draw_lazily({size}, zero));
  register_module("out_proj", projection);

  const auto xavier_normal = ops::Distribution::normal(0, 1 / std::sqrt(static_cast<double>(size)));
  for (const char* name : {"bias_k", "bias_v"})
    add_parameter(name, {1, 1, size}, xavier_normal, options_.add_bias_kv());
}

ops::Distribution xavier_uniform(const Dims& shape) {
  const auto fans = static_cast<double>((shape[0] + shape[1]) * shape.slice(2).product());
  const double bound = fans > 0 ? std::sqrt(6 / fans) : 0;
  return ops::Distribution::uniform(-bound, bound);
}

}  // namespace torchlet::nn
