// Transformers. They compute as PyTorch does with its fast path off: float masks are added to the scores, and padded
// positions get computed values.
#pragma once

#include "nn/transformer.gen.h"
#include "nn/transformer_part.h"

TORCHLET_FRAGMENT(WIDTHS,
                  "int dim_feedforward=2048, float dropout=0.1, str{relu|gelu}|Module|Callable activation='relu'")
TORCHLET_FRAGMENT(NORMS,
                  "float layer_norm_eps=1e-05, bool batch_first=False, bool norm_first=False, bool bias=True, $DEVICE")
TORCHLET_FRAGMENT(TARGET,
                  "Tensor tgt, Tensor memory, Tensor? tgt_mask=None, Tensor? memory_mask=None, "
                  "Tensor? tgt_key_padding_mask=None, Tensor? memory_key_padding_mask=None")

namespace torchlet::nn {

/// What an encoder layer and a decoder layer share.
class TransformerBlock : public TransformerPart {
 protected:
  using TransformerPart::TransformerPart;

  struct Attending {
    const char* child;
    /// `None` for self-attention.
    Tensor memory;
    Tensor mask;
    Tensor key_padding_mask;
    bool is_causal;
  };

  /// Each attention in turn and then the feed-forward network, with a residual, a dropout and a norm around each.
  Tensor run(Tensor input, std::initializer_list<Attending> attentions) const;
  void build_around(std::initializer_list<const char*> attentions);

 private:
  Tensor attend(const Attending& attending, const Tensor& input) const;
  Tensor feed_forward(const Tensor& input) const;
};

/// Self-attention and a feed-forward network, each with a residual connection and a layer norm.
class TransformerEncoderLayer : public TransformerBlock {
  TORCHLET_LAYER(TransformerEncoderLayer, "int d_model, int nhead, $WIDTHS, $NORMS",
                 "MultiheadAttention self_attn, Linear linear1, Dropout dropout, Linear linear2, LayerNorm norm1, "
                 "LayerNorm norm2, Dropout dropout1, Dropout dropout2");

 public:
  TORCHLET_METHOD(
      "forward(Tensor src, Tensor? src_mask=None, Tensor? src_key_padding_mask=None, bool is_causal=False) -> Tensor")
  Tensor compute(const Tensor& src, const Tensor& src_mask, const Tensor& src_key_padding_mask, bool is_causal) const {
    return run(src, {{"self_attn", {}, src_mask, src_key_padding_mask, is_causal}});
  }

 private:
  void build() override { build_around({"self_attn"}); }
};

/// Self-attention, attention to `memory` and a feed-forward network, each with a residual connection and a layer norm.
class TransformerDecoderLayer : public TransformerBlock {
  TORCHLET_LAYER(TransformerDecoderLayer, "int d_model, int nhead, $WIDTHS, $NORMS",
                 "MultiheadAttention self_attn, MultiheadAttention multihead_attn, Linear linear1, Dropout dropout, "
                 "Linear linear2, LayerNorm norm1, LayerNorm norm2, LayerNorm norm3, Dropout dropout1, "
                 "Dropout dropout2, Dropout dropout3");

 public:
  TORCHLET_METHOD("forward($TARGET, bool tgt_is_causal=False, bool memory_is_causal=False) -> Tensor")
  Tensor compute(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask, const Tensor& memory_mask,
                 const Tensor& tgt_key_padding_mask, const Tensor& memory_key_padding_mask, bool tgt_is_causal,
                 bool memory_is_causal) const {
    return run(tgt, {{"self_attn", {}, tgt_mask, tgt_key_padding_mask, tgt_is_causal},
                     {"multihead_attn", memory, memory_mask, memory_key_padding_mask, memory_is_causal}});
  }

 private:
  void build() override { build_around({"self_attn", "multihead_attn"}); }
};

/// What an encoder and a decoder share.
class TransformerStack : public TransformerPart {
 public:
  /// Resets the built-in layers inside, where they stand: the layer that they were copied from is not kept.
  void reset() override;

 protected:
  using TransformerPart::TransformerPart;

  void build() override;
  void options_changed(const Options& changed, const Options& previous) override;
  /// Runs each layer on the result of the last, in place of the first argument, and then the norm.
  Tensor run(Values arguments) const;
  /// The hint if there is one, or else whether `mask` hides exactly the later positions of `input`.
  bool is_causal_for(const Tensor& input, const Tensor& mask, std::optional<bool> hint) const;
};

/// `num_layers` copies of a layer, then an optional norm. `enable_nested_tensor` and `mask_check` concern only
/// PyTorch's fast path, so padded positions get computed values here, not zeros.
class TransformerEncoder : public TransformerStack {
  TORCHLET_LAYER(
      TransformerEncoder,
      "Module encoder_layer, int num_layers, Module? norm=None, bool enable_nested_tensor=True, bool mask_check=True",
      "ModuleList layers");

 public:
  TORCHLET_METHOD(
      "forward(Tensor src, Tensor? mask=None, Tensor? src_key_padding_mask=None, bool? is_causal=None) -> Tensor")
  Tensor compute(const Tensor& src, const Tensor& mask, const Tensor& src_key_padding_mask,
                 std::optional<bool> is_causal) const;
};

/// `num_layers` copies of a layer, then an optional norm.
class TransformerDecoder : public TransformerStack {
  TORCHLET_LAYER(TransformerDecoder, "Module decoder_layer, int num_layers, Module? norm=None", "ModuleList layers");

 public:
  TORCHLET_METHOD("forward($TARGET, bool? tgt_is_causal=None, bool memory_is_causal=False) -> Tensor")
  Tensor compute(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask, const Tensor& memory_mask,
                 const Tensor& tgt_key_padding_mask, const Tensor& memory_key_padding_mask,
                 std::optional<bool> tgt_is_causal, bool memory_is_causal) const;
};

/// An encoder and a decoder, as in "Attention Is All You Need".
class Transformer : public TransformerPart {
  TORCHLET_LAYER(Transformer,
                 "int d_model=512, int nhead=8, int num_encoder_layers=6, int num_decoder_layers=6, $WIDTHS, "
                 "Module? custom_encoder=None, Module? custom_decoder=None, $NORMS",
                 "TransformerEncoder encoder, TransformerDecoder decoder");

 public:
  /// The mask that hides later positions: -infinity above the diagonal, and zero elsewhere.
  static Tensor generate_square_subsequent_mask(int64_t size, std::optional<DType> dtype = {});

  TORCHLET_METHOD(
      "forward(Tensor src, Tensor tgt, Tensor? src_mask=None, Tensor? tgt_mask=None, Tensor? memory_mask=None, "
      "Tensor? src_key_padding_mask=None, Tensor? tgt_key_padding_mask=None, Tensor? memory_key_padding_mask=None, "
      "bool? src_is_causal=None, bool? tgt_is_causal=None, bool memory_is_causal=False) -> Tensor")
  Tensor compute(const Tensor& src, const Tensor& tgt, const Tensor& src_mask, const Tensor& tgt_mask,
                 const Tensor& memory_mask, const Tensor& src_key_padding_mask, const Tensor& tgt_key_padding_mask,
                 const Tensor& memory_key_padding_mask, std::optional<bool> src_is_causal,
                 std::optional<bool> tgt_is_causal, bool memory_is_causal) const;

  void reset() override;

 private:
  void build() override;
  ModulePtr make_stack(const LayerKind& stack, const LayerKind& block, const char* count_option);
  /// Gives a copy to each layer in `tree` that has no such child.
  static void give_activation(const Module& tree, const Module& activation);
};

}  // namespace torchlet::nn
