#pragma once

#include "nn/attention.gen.h"

namespace torchlet::nn {

/// Attention over several heads, with projections of the inputs and of the output.
class MultiheadAttention : public Layer {
  TORCHLET_LAYER(MultiheadAttention,
                 "int embed_dim, int num_heads, float dropout=0.0, bool bias=True, bool add_bias_kv=False, "
                 "bool add_zero_attn=False, int? kdim=None, int? vdim=None, bool batch_first=False, $DEVICE",
                 "Tensor? in_proj_weight, Tensor? q_proj_weight, Tensor? k_proj_weight, Tensor? v_proj_weight, "
                 "Tensor? in_proj_bias, Tensor? bias_k, Tensor? bias_v, Linear out_proj");

 public:
  /// A bool mask is true to block, and a float mask is added to the scores. A query that may see no key attends to
  /// nothing, so its output is `out_proj`'s bias. The weights are null unless `need_weights` is set.
  TORCHLET_METHOD(
      "forward(Tensor query, Tensor key, Tensor value, Tensor? key_padding_mask=None, bool need_weights=True, "
      "Tensor? attn_mask=None, bool average_attn_weights=True, bool is_causal=False) -> "
      "(Tensor output, Tensor? weights)")
  TensorPair compute(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& key_padding_mask,
                     bool need_weights, const Tensor& attn_mask, bool average_attn_weights, bool is_causal) const;

  std::string extra_repr() const override { return {}; }

 private:
  void build() override;
};

/// Glorot's distribution for a weight of [outputs, inputs, kernel...].
ops::Distribution xavier_uniform(const Dims& shape);

}  // namespace torchlet::nn
