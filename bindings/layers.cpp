// Built-in layers and their Options, for `web/layer.ts` and `web/options.ts`.
#include "bindings/handles.h"
#include "bindings/layers.gen.h"
#include "nn/layer.h"

namespace torchlet::bindings {
namespace {

nn::Layer& layer_of(nn::Module& module) {
  nn::Layer* layer = module.as<nn::Layer>();
  TORCHLET_CHECK(layer != nullptr, "{} is not a built-in layer", module.name());
  return *layer;
}

}  // namespace

/// The handle of a new layer.
TORCHLET_OP("_create_layer(int kind, Any[] args) -> int")
int64_t create_layer(int64_t kind, ValueList args) {
  const nn::LayerKind& own = *nn::layer_kinds()[static_cast<size_t>(kind)];
  const ErrorSubject subject(own.name);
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

}  // namespace torchlet::bindings
