#include "nn/transformer.h"

#include <limits>

#include "nn/attention.h"
#include "nn/containers.h"
#include "nn/dropout.h"
#include "nn/layer_count.h"
#include "nn/linear.h"
#include "ops/activation.gen.h"
#include "ops/arithmetic.gen.h"
#include "ops/attention.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/diagonal.gen.h"
#include "ops/layout.h"

namespace torchlet::nn {
namespace {

constexpr float kBlocked = -std::numeric_limits<float>::infinity();

}  // namespace

Tensor TransformerBlock::run(Tensor input, std::initializer_list<Attending> attentions) const {
  const bool norm_first = option("norm_first").to_bool();
  for (size_t step = 0; step <= attentions.size(); ++step) {
    const auto numbered = [step](std::string name) { return name += static_cast<char>('1' + step); };
    const Tensor inner = norm_first ? run_child(numbered("norm"), {input}) : input;
    const Tensor update = step < attentions.size() ? attend(attentions.begin()[step], inner) : feed_forward(inner);
    input = ops::add(input, run_child(numbered("dropout"), {update}));
    if (!norm_first) input = run_child(numbered("norm"), {input});
  }
  return input;
}

Tensor TransformerBlock::attend(const Attending& attending, const Tensor& input) const {
  const Tensor& source = attending.memory.defined() ? attending.memory : input;
  const Value result = call_child(attending.child, {input, source, source,
                                                    by_name({{"attn_mask", attending.mask},
                                                             {"key_padding_mask", attending.key_padding_mask},
                                                             {"need_weights", false},
                                                             {"is_causal", attending.is_causal}})});
  if (!result.is_list() || result.items().empty()) {
    fail<ErrorKind::kType>("{} must return [output, weights], got {}", attending.child, result.describe());
  }
  return result_of(attending.child, result.items()[0]);
}

Tensor TransformerBlock::feed_forward(const Tensor& input) const {
  Tensor hidden = run_child("linear1", {input});
  const Value& activation = option("activation");
  if (slots_.find("activation") != nullptr || activation.is_none()) {
    hidden = run_child("activation", {hidden});
  } else {
    hidden = activation.to_string() == "relu" ? ops::relu(hidden) : ops::gelu(hidden);
  }
  return run_child("linear2", {run_child("dropout", {hidden})});
}

void TransformerBlock::build_around(std::initializer_list<const char*> attentions) {
  const Value& size = option("d_model");
  const Value& bias = option("bias");
  const Value& dropout = option("dropout");
  for (const char* name : attentions) {
    register_module(name, make(MultiheadAttention::kKind, {size, option("nhead"), dropout, bias,
                                                           by_name({{"batch_first", option("batch_first")}})}));
  }
  register_module("linear1", make(Linear::kKind, {size, option("dim_feedforward"), bias}));
  register_module("dropout", make(Dropout::kKind, {dropout}));
  register_module("linear2", make(Linear::kKind, {option("dim_feedforward"), size, bias}));

  const size_t steps = attentions.size() + 1;
  for (size_t step = 1; step <= steps; ++step) register_module(format("norm{}", step), make_norm());
  for (size_t step = 1; step <= steps; ++step)
    register_module(format("dropout{}", step), make(Dropout::kKind, {dropout}));
  if (const Value& activation = option("activation"); activation.kind() == Value::Kind::kModule)
    register_module("activation", to_module(activation));
}

void TransformerStack::reset() {
  check_usable();
  reset_layers();
}

void TransformerStack::build() {
  const int64_t count = checked_layer_count("num_layers", option_at_least("num_layers", 0));
  const std::shared_ptr<ModuleList> layers(new ModuleList());
  register_module("layers", layers);
  if (const ModulePtr model = to_module(fields().at(0))) {
    while (layers->size() < count) layers->push_back(copy_module(*model));
  }
  if (const ModulePtr norm = to_module(option("norm"))) register_module("norm", norm);
}

void TransformerStack::options_changed(const Options& changed, const Options& previous) {
  TORCHLET_CHECK(changed["num_layers"] == previous["num_layers"],
                 "num_layers is taken only by the constructor; append to layers or pop from it instead");
  Layer::options_changed(changed, previous);  // NOLINT(bugprone-parent-virtual-call): there is nothing to pass on.
}

Tensor TransformerStack::run(Values arguments) const {
  const ModulePtr layers = find_child("layers");
  TORCHLET_CHECK(layers && layers->slots().module_count() > 0, "needs at least one layer, got none");
  // By position and with a reference of our own, since a hook may change the layers while they run.
  for (size_t index = 0; index < layers->slots().size(); ++index) {  // NOLINT(modernize-loop-convert)
    if (const ModulePtr layer = layers->slots()[index].module)
      arguments[0] = result_of("a layer", layer->call(arguments));
  }
  return find_child("norm") ? run_child("norm", {arguments[0]}) : arguments[0].to_tensor();
}

bool TransformerStack::is_causal_for(const Tensor& input, const Tensor& mask, std::optional<bool> hint) const {
  if (hint) return *hint;
  if (!mask.defined() || mask.dim() != 2 || mask.size(0) != mask.size(1) || input.dim() < 2) return false;

  // A causal mask is then never read, so this is the only check of its size.
  const ModulePtr layers = find_child("layers");
  const Module* first = layers && layers->slots().size() > 0 ? layers->slots()[0].module.get() : nullptr;
  const Slot* slot = first != nullptr ? first->slots().find("self_attn") : nullptr;
  const auto* attention = slot != nullptr && slot->module ? slot->module->as<MultiheadAttention>() : nullptr;
  if (attention == nullptr || mask.size(0) != input.size(attention->options().batch_first() ? -2 : 0)) return false;

  const ops::Dense<float> dense(ops::additive_mask(mask, "mask"));
  const float* element = dense.data();
  const auto size = static_cast<size_t>(mask.size(0));
  for (size_t row = 0; row < size; ++row) {
    for (size_t column = 0; column < size; ++column) {
      if (*element++ != (column > row ? kBlocked : 0)) return false;
    }
  }
  return true;
}

Tensor TransformerEncoder::compute(const Tensor& src, const Tensor& mask, const Tensor& src_key_padding_mask,
                                   std::optional<bool> is_causal) const {
  const Tensor added = ops::additive_mask(mask, "mask");
  return run(
      {src, by_name({{"src_mask", added},
                     {"is_causal", is_causal_for(src, added, is_causal)},
                     {"src_key_padding_mask", ops::additive_mask(src_key_padding_mask, "src_key_padding_mask")}})});
}

Tensor TransformerDecoder::compute(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask,
                                   const Tensor& memory_mask, const Tensor& tgt_key_padding_mask,
                                   const Tensor& memory_key_padding_mask, std::optional<bool> tgt_is_causal,
                                   bool memory_is_causal) const {
  return run({tgt, memory,
              decoder_keywords(tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask,
                               is_causal_for(tgt, tgt_mask, tgt_is_causal), memory_is_causal)});
}

Tensor Transformer::generate_square_subsequent_mask(int64_t size, std::optional<DType> dtype) {
  TORCHLET_CHECK(!dtype || !is_integral(*dtype) || dtype == DType::kBool, "dtype must hold -infinity, got {}", *dtype);
  return ops::to(ops::triu(ops::full({size, size}, kBlocked), 1), dtype);
}

Tensor Transformer::compute(const Tensor& src, const Tensor& tgt, const Tensor& src_mask, const Tensor& tgt_mask,
                            const Tensor& memory_mask, const Tensor& src_key_padding_mask,
                            const Tensor& tgt_key_padding_mask, const Tensor& memory_key_padding_mask,
                            std::optional<bool> src_is_causal, std::optional<bool> tgt_is_causal,
                            bool memory_is_causal) const {
  const int batch_axis = options_.batch_first() ? 0 : 1;
  TORCHLET_CHECK(src.dim() != 3 || src.size(batch_axis) == tgt.size(batch_axis),
                 "src and tgt must have one batch size, got shapes {} and {}", src.shape(), tgt.shape());
  TORCHLET_CHECK(src.size(-1) == options_.d_model() && tgt.size(-1) == options_.d_model(),
                 "the last dimension of src and tgt must be d_model ({}), got shapes {} and {}", options_.d_model(),
                 src.shape(), tgt.shape());

  const Tensor memory = run_child(
      "encoder",
      {src,
       by_name({{"mask", src_mask}, {"src_key_padding_mask", src_key_padding_mask}, {"is_causal", src_is_causal}})});
  return run_child("decoder", {tgt, memory,
                               decoder_keywords(tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask,
                                                tgt_is_causal, memory_is_causal)});
}

void Transformer::reset() {
  // An activation module is no longer in the options, so the new layers get copies of an old layer's.
  ModulePtr activation;
  for (Module* module : modules()) {
    const Slot* slot = module->slots().find("activation");
    if (slot != nullptr && options_.activation().is_none()) activation = slot->module;
  }
  Layer::reset();
  if (!activation) return;
  for (const char* stack : {"encoder", "decoder"}) {
    if (is_built(stack)) give_activation(*child(stack), *activation);
  }
}

void Transformer::build() {
  const ModulePtr custom_encoder = options_.custom_encoder();
  const ModulePtr custom_decoder = options_.custom_decoder();
  register_module("encoder", custom_encoder ? custom_encoder
                                            : make_stack(TransformerEncoder::kKind, TransformerEncoderLayer::kKind,
                                                         "num_encoder_layers"));
  register_module("decoder", custom_decoder ? custom_decoder
                                            : make_stack(TransformerDecoder::kKind, TransformerDecoderLayer::kKind,
                                                         "num_decoder_layers"));
  for (const Tensor& parameter : parameters()) {
    if (parameter.dim() > 1)
      ops::assign(parameter, ops::draw_lazily(parameter.shape(), xavier_uniform(parameter.shape())));
  }
}

// The stack is built empty and given new layers, since copying one would draw weights that are usually never read.
ModulePtr Transformer::make_stack(const LayerKind& stack, const LayerKind& block, const char* count_option) {
  const Value& activation = option("activation");
  Options block_options(*block.options, {0, 0});
  for (const auto& [name, unused] : block_options.entries()) {
    if (name != "activation" || activation.is_string()) block_options.update({{name, option(name)}});
  }

  const int64_t count = checked_layer_count(count_option, option_at_least(count_option, 0));
  const ModulePtr norm = make_norm();
  Options stack_options(*stack.options, {module_value(norm), count});
  stack_options.release_objects();
  ModulePtr result = create(stack, stack_options);
  result->register_module("norm", norm);

  auto& layers = static_cast<ModuleList&>(*result->child("layers"));
  while (layers.size() < count) layers.push_back(create(block, block_options));
  if (activation.kind() == Value::Kind::kModule) give_activation(*result, *to_module(activation));
  return result;
}

void Transformer::give_activation(const Module& tree, const Module& activation) {
  for (Module* module : tree.modules()) {
    if (module->as<TransformerBlock>() != nullptr && module->slots().find("activation") == nullptr) {
      module->register_module("activation", copy_module(activation));
    }
  }
}

}  // namespace torchlet::nn
