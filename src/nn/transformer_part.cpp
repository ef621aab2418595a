#include "nn/transformer_part.h"

#include <array>

#include "nn/normalization.h"

namespace torchlet::nn {
namespace {

// The options that change no shape, each with a name that it has in some descendant.
struct Inherited {
  std::string_view own;
  std::string_view in_descendant;
};
constexpr std::array<Inherited, 8> kInherited = {{{"nhead", "nhead"},
                                                  {"nhead", "num_heads"},
                                                  {"dropout", "dropout"},
                                                  {"dropout", "p"},
                                                  {"layer_norm_eps", "layer_norm_eps"},
                                                  {"layer_norm_eps", "eps"},
                                                  {"batch_first", "batch_first"},
                                                  {"norm_first", "norm_first"}}};

// Calls `visit` on the outermost built-in layers below `module`.
template <class Visit>
void for_each_layer_in(const Module& module, Visit visit) {
  for (const Slot& slot : module.slots()) {
    if (!slot.module) continue;
    if (auto* layer = slot.module->as<Layer>()) {
      visit(*layer);
    } else {
      for_each_layer_in(*slot.module, visit);
    }
  }
}

// A layer with the option passes it on by itself; one without may have children that have it.
void pass_down(const Module& module, std::string_view name, const Value& value) {
  for_each_layer_in(module, [&](Layer& layer) {
    Options& options = layer.options_named("options");
    if (options.find(name) == nullptr) {
      pass_down(layer, name, value);
    } else {
      options.update({{std::string(name), value}});
    }
  });
}

}  // namespace

Value TransformerPart::by_name(std::initializer_list<Keyword> keywords) {
  Entries entries;
  entries.reserve(keywords.size());
  for (const Keyword& keyword : keywords) entries.emplace_back(keyword.name, keyword.value);
  return Value(std::move(entries));
}

Value TransformerPart::decoder_keywords(const Tensor& tgt_mask, const Tensor& memory_mask,
                                        const Tensor& tgt_key_padding_mask, const Tensor& memory_key_padding_mask,
                                        std::optional<bool> tgt_is_causal, bool memory_is_causal) {
  return by_name({{"tgt_mask", tgt_mask},
                  {"memory_mask", memory_mask},
                  {"tgt_key_padding_mask", tgt_key_padding_mask},
                  {"memory_key_padding_mask", memory_key_padding_mask},
                  {"tgt_is_causal", tgt_is_causal},
                  {"memory_is_causal", memory_is_causal}});
}

Tensor TransformerPart::result_of(std::string_view child, const Value& result) {
  if (!result.is_tensor()) fail<ErrorKind::kType>("{} must return a tensor, got {}", child, result.describe());
  return result.to_tensor();
}

ModulePtr TransformerPart::find_child(std::string_view name) const {
  const Slot* slot = slots_.find(name);
  return slot != nullptr ? slot->module : nullptr;
}

Value TransformerPart::call_child(std::string_view name, ValueList arguments) const {
  // A reference of our own, since a hook may replace the child while it runs.
  const ModulePtr module = find_child(name);
  TORCHLET_CHECK(module, "{} must be a module, got null", name);
  return module->call(arguments);
}

Tensor TransformerPart::run_child(std::string_view name, ValueList arguments) const {
  return result_of(name, call_child(name, arguments));
}

void TransformerPart::reset_layers() {
  for_each_layer_in(*this, [](Layer& layer) { layer.reset(); });
}

ModulePtr TransformerPart::make(const LayerKind& kind, ValueList arguments) {
  return Layer::create(kind, Options(*kind.options, arguments));
}

ModulePtr TransformerPart::make_norm() const {
  return make(LayerNorm::kKind, {option("d_model"), option("layer_norm_eps"), true, option("bias")});
}

void TransformerPart::options_changed(const Options& changed, const Options& previous) {
  const auto differs = [&](std::string_view name) { return changed[name] != previous[name]; };
  TORCHLET_CHECK(!differs("activation") || !(previous["activation"].is_none() || find_child("activation")),
                 "the activation is a child module, which only another module can replace");
  Layer::options_changed(changed, previous);

  if (differs("activation")) pass_down(*this, "activation", changed["activation"]);
  for (const auto& [own, in_descendant] : kInherited) {
    if (differs(own)) pass_down(*this, in_descendant, changed[own]);
  }
}

Named<std::string> TransformerPart::describe_children() const {
  // A function is no child in PyTorch, though `web/callable.ts` makes it one here.
  Named<std::string> lines = Module::describe_children();
  std::erase_if(lines, [](const auto& line) { return line.second == "<function>()"; });
  return lines;
}

}  // namespace torchlet::nn
