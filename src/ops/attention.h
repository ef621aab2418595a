// What the attention ops and layers share.
#pragma once

#include "ops/op.h"

namespace torchlet::ops {

/// The arguments of `multi_head_attention_forward`, by name. Whatever is absent is `None`.
struct MultiHeadAttention {
  int64_t embed_dim = 0;
  int64_t num_heads = 0;
  /// Either the first, or the three that follow it.
  Tensor in_proj_weight;
  Tensor q_proj_weight;
  Tensor k_proj_weight;
  Tensor v_proj_weight;
  Tensor in_proj_bias;
  Tensor bias_k;
  Tensor bias_v;
  Tensor out_proj_weight;
  Tensor out_proj_bias;
  Tensor static_k;
  Tensor static_v;
  Tensor key_padding_mask;
  Tensor attn_mask;
  double dropout_p = 0;
  bool add_zero_attn = false;
  bool batch_first = false;
  bool need_weights = true;
  bool average_attn_weights = true;
  bool is_causal = false;

  /// The output, and the weights if they are needed.
  TensorPair run(const Tensor& query, const Tensor& key, const Tensor& value) const;
};

/// A mask whose true elements block attention, as floats to add. A float mask, or `None`, stays as it is.
Tensor additive_mask(const Tensor& mask, const char* name);

struct AttentionSettings {
  /// Floats to add, or bools that are true to attend. It broadcasts to [batch..., queries, keys].
  Tensor mask;
  double dropout_p = 0;
  bool is_causal = false;
  std::optional<double> scale;
};

/// Fills `output`, [batch..., queries, features] with dense features, and any row-major `weights`. The inputs' own
/// batch dimensions broadcast to the output's, except that the last may be any divisor: heads then share in groups.
void attend(const Tensor& query, const Tensor& key, const Tensor& value, const AttentionSettings& settings,
            const Tensor& output, const Tensor& weights);

}  // namespace torchlet::ops
