#pragma once

#include "nn/layer.h"

namespace torchlet::nn {

/// What all five Transformer classes share: they do nothing but run children.
class TransformerPart : public Layer {
 public:
  /// How a module that was given as an option is copied for each layer. The bindings replace it.
  static inline ModulePtr (*copy_module)(const Module&) = [](const Module& module) { return module.clone(); };

  std::string extra_repr() const override { return {}; }

 protected:
  using Layer::Layer;

  struct Keyword {
    const char* name;
    Value value;
  };
  /// Arguments by name, as PyTorch passes them, so that a child of the user's gets what it would there.
  static Value by_name(std::initializer_list<Keyword> keywords);
  /// What a decoder and its layers take after `tgt` and `memory`.
  static Value decoder_keywords(const Tensor& tgt_mask, const Tensor& memory_mask, const Tensor& tgt_key_padding_mask,
                                const Tensor& memory_key_padding_mask, std::optional<bool> tgt_is_causal,
                                bool memory_is_causal);
  /// What a child returned must be a tensor; a user's may return anything.
  static Tensor result_of(std::string_view child, const Value& result);

  Value call_child(std::string_view name, ValueList arguments) const;
  /// `call_child`, for a child that must return a tensor.
  Tensor run_child(std::string_view name, ValueList arguments) const;
  /// Null if there is none.
  ModulePtr find_child(std::string_view name) const;
  /// The outermost built-in layers below `module`.
  void reset_layers();

  static ModulePtr make(const LayerKind& kind, ValueList arguments);
  ModulePtr make_norm() const;

  /// Passes the change on to the children that were built from the option.
  void options_changed(const Options& changed, const Options& previous) override;
  Named<std::string> describe_children() const override;
};

}  // namespace torchlet::nn
