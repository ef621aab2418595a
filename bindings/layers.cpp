// Built-in layers and their Options, for `web/layer.ts` and `web/options.ts`.
#include "bindings/handles.h"
#include "bindings/layers.gen.h"
#include "bindings/wire.h"
#include "nn/embedding.h"
#include "nn/transformer.h"

namespace torchlet::bindings {
namespace {

nn::Layer& layer_of(nn::Module& module) {
  nn::Layer* layer = module.as<nn::Layer>();
  TORCHLET_CHECK(layer != nullptr, "{} is not a built-in layer", module.name());
  return *layer;
}

// Only JavaScript can copy a module's fields, hooks and class. A negative callback asks it for a clone.
nn::ModulePtr clone_in_javascript(const nn::Module& module) {
  return module.host_handle == 0 ? module.clone() : nn::to_module(call_back(-module.host_handle, {}));
}

}  // namespace

/// The handle of a new layer.
TORCHLET_OP("_create_layer(int kind, Any[] args) -> int")
int64_t create_layer(int64_t kind, ValueList args) {
  const nn::LayerKind& own = *nn::layer_kinds()[static_cast<size_t>(kind)];
  const ErrorSubject subject(own.name);
  nn::TransformerPart::copy_module = clone_in_javascript;
  return export_module(nn::Layer::create(own, nn::Options(*own.options, args)));
}

/// Every field of the Options that these arguments make.
TORCHLET_OP("_make_options(int kind, Any[] args) -> Dict")
Value make_options(int64_t kind, ValueList args) {
  return Value(nn::Options(*nn::options_kinds()[static_cast<size_t>(kind)], args).entries());
}

TORCHLET_OP("_get_options(Module module, str accessor) -> Dict")
Value get_options(nn::Module& module, std::string_view accessor) {
  return Value(layer_of(module).options_named(accessor).entries());
}

TORCHLET_OP("_set_options(Module module, str accessor, Dict changes) -> ()")
void set_options(nn::Module& module, std::string_view accessor, const Value& changes) {
  layer_of(module).options_named(accessor).update(changes.entries());
}

TORCHLET_OP("reset(Module module) -> ()")
void reset(nn::Module& module) { layer_of(module).reset(); }

TORCHLET_OP("reset_parameters(Module module) -> ()")
void reset_parameters(nn::Module& module) { layer_of(module).reset_parameters(); }

TORCHLET_OP(
    "from_pretrained(Tensor embeddings, bool freeze=True, int? padding_idx=None, float? max_norm=None, "
    "float norm_type=2.0, bool scale_grad_by_freq=False, bool sparse=False) -> Embedding")
Value from_pretrained(const Tensor& embeddings, bool freeze, const Value& padding_idx, const Value& max_norm,
                      double norm_type, bool scale_grad_by_freq, bool sparse) {
  const nn::Options options(nn::EmbeddingOptions::kKind,
                            {0, 0, padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse, Value(), freeze});
  return nn::module_value(nn::Embedding::from_pretrained(embeddings, nn::EmbeddingOptions(options)));
}

TORCHLET_OP(
    "bag_from_pretrained(Tensor embeddings, bool freeze=True, float? max_norm=None, float norm_type=2.0, "
    "bool scale_grad_by_freq=False, str{sum|mean|max} mode='mean', bool sparse=False, "
    "bool include_last_offset=False, int? padding_idx=None) -> EmbeddingBag")
Value bag_from_pretrained(const Tensor& embeddings, bool /*freeze*/, const Value& max_norm, double norm_type,
                          bool scale_grad_by_freq, const Value& mode, bool sparse, bool include_last_offset,
                          const Value& padding_idx) {
  const nn::Options options(nn::EmbeddingBagOptions::kKind, {0, 0, max_norm, norm_type, scale_grad_by_freq, mode,
                                                             sparse, Value(), include_last_offset, padding_idx});
  return nn::module_value(nn::EmbeddingBag::from_pretrained(embeddings, nn::EmbeddingBagOptions(options)));
}

TORCHLET_OP("generate_square_subsequent_mask(int sz, $DEVICE) -> Tensor")
Tensor generate_square_subsequent_mask(int64_t sz, std::optional<DType> dtype) {
  return nn::Transformer::generate_square_subsequent_mask(sz, dtype);
}

}  // namespace torchlet::bindings
