#include "graph/quantization.h"

#include <algorithm>

#include "graph/exported_program.h"
#include "io/name_index.h"
#include "nn/layer.h"
#include "nn/weight_update.h"

namespace torchlet {
namespace {

using ops::QuantizedWeight;

// A table with `max_norm` is written to at every call.
bool has_quantizable_matrices(nn::Module& module) {
  auto* layer = module.as<nn::Layer>();
  if (layer == nullptr) return false;
  const std::string_view kind = layer->kind().name;
  if (kind == "Embedding") return layer->options_named("options")["max_norm"].is_none();
  return graph::is_among(kind, " Linear MultiheadAttention RNN GRU LSTM RNNCell GRUCell LSTMCell ");
}

// Which dimension of a matrix has the channels, if one of the programs' operands is a view of it.
std::optional<int> find_channel_dim(const Tensor& matrix, const Tensors& operands) {
  for (const Tensor& operand : operands) {
    const int64_t start = operand.offset() - matrix.offset();
    if (&operand.storage() != &matrix.storage() || start < 0 || start >= matrix.numel()) continue;
    for (const int dim : {0, 1}) {
      if (operand.size(1) == matrix.size(1 - dim) && operand.stride(1) == matrix.stride(1 - dim)) return dim;
    }
  }
  return {};
}

}  // namespace

void quantize_dynamic(nn::Module& model, std::span<nn::Module* const> parts) {
  const ErrorSubject subject("quantize_dynamic");
  io::NameIndex chosen;
  for (const nn::Module* part : parts) {
    for (const nn::Module* module : part->modules()) chosen.set(io::name_of_address(module), 0);
  }

  const nn::Named<nn::Module*> modules = model.named_modules();
  Tensors operands;
  for (const auto& [path, module] : modules) {
    if (auto* program = module->as<graph::ExportedProgram>()) program->collect_operands(operands);
  }

  nn::WeightUpdate update;
  io::NameIndex rounded;
  for (const auto& [path, module] : modules) {
    if (!chosen.has(io::name_of_address(module))) continue;
    const bool is_layer = has_quantizable_matrices(*module);
    for (const nn::Slot& slot : module->slots()) {
      const Tensor& tensor = slot.tensor;
      if (!tensor.defined() || tensor.dim() != 2 || QuantizedWeight::of(tensor) != nullptr) continue;
      const bool is_weight = is_layer && slot.name.find("weight") != std::string::npos;
      const std::optional<int> dim = is_weight ? 0 : find_channel_dim(tensor, operands);
      const std::string key = io::name_of_address(tensor.covers_storage() ? &tensor.storage() : Value(tensor).object());
      if (!dim || !QuantizedWeight::can_hold(tensor, *dim) || rounded.has(key)) continue;

      rounded.set(key, 0);
      update.add(tensor, QuantizedWeight::from_floats(tensor, *dim, nn::join_path(path, slot.name)));
    }
  }
  update.commit();
}

}  // namespace torchlet
