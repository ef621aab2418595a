#include "nn/recurrent.h"

#include "nn/layer_count.h"
#include "ops/indexing.gen.h"

namespace torchlet::nn {
namespace {

using ops::RecurrentMode;

constexpr std::array<std::string_view, 4> kModeNames = {RNNBaseMode::kLSTM, RNNBaseMode::kGRU, RNNBaseMode::kRNN_TANH,
                                                        RNNBaseMode::kRNN_RELU};

// The class's initial tells LSTM, GRU and RNN apart, and their cells.
RecurrentMode mode_of(const LayerKind& kind, const Options& options) {
  if (kind.name[0] == 'L') return RecurrentMode::kLstm;
  if (kind.name[0] == 'G') return RecurrentMode::kGru;
  return options["nonlinearity"].to_string() == "relu" ? RecurrentMode::kRnnRelu : RecurrentMode::kRnnTanh;
}

ops::RecurrentState reordered(const ops::RecurrentState& state, const Tensor& order) {
  const auto pick = [&](const Tensor& tensor) {
    if (!tensor.defined() || !order.defined()) return tensor;
    TORCHLET_CHECK(tensor.dim() == 3 && tensor.size(1) == order.numel(),
                   "the state must be [layers × directions, {}, size], got shape {}", order.numel(), tensor.shape());
    return ops::index_select(tensor, 1, order);
  };
  return {pick(state.hidden), pick(state.cell)};
}

}  // namespace

void RNNBase::build() {
  const RecurrentMode mode = mode_of(kind(), fields());
  const int64_t input_size = option_at_least("input_size", 1);
  const int64_t hidden_size = option_at_least("hidden_size", 1);
  const int64_t layers = checked_layer_count("num_layers", option_at_least("num_layers", 1));
  const int64_t projected = mode == RecurrentMode::kLstm ? option_at_least("proj_size", 0) : 0;
  TORCHLET_CHECK(projected < hidden_size, "proj_size must be less than hidden_size ({}), got {}", hidden_size,
                 projected);
  const double dropout = option("dropout").to_double();
  TORCHLET_CHECK(dropout >= 0 && dropout <= 1, "dropout must be between 0 and 1, got {}", dropout);

  const int directions = option("bidirectional").to_bool() ? 2 : 1;
  const int64_t gates = gate_count(mode) * hidden_size;
  const int64_t state_size = projected > 0 ? projected : hidden_size;
  for (int64_t layer = 0; layer < layers; ++layer) {
    for (int direction = 0; direction < directions; ++direction) {
      const auto add = [&](const char* name, const Dims& shape) {
        add_parameter(format(direction == 0 ? "{}_l{}" : "{}_l{}_reverse", name, layer), shape,
                      fan_in_uniform(hidden_size));
      };
      add("weight_ih", {gates, layer == 0 ? input_size : state_size * directions});
      add("weight_hh", {gates, state_size});
      if (option("bias").to_bool()) {
        add("bias_ih", {gates});
        add("bias_hh", {gates});
      }
      if (projected > 0) add("weight_hr", {projected, hidden_size});
    }
  }
}

RNNBase::Settings RNNBase::settings() const {
  Settings settings{mode_of(kind(), fields()),         {},
                    option("bias").to_bool(),          option("num_layers").to_int(),
                    option("bidirectional").to_bool(), is_training() ? option("dropout").to_double() : 0};
  // The weights were built in the engine's order, and are the first slots unless one was deleted and added again.
  settings.weights.reserve(built_names().size());
  for (const std::string& name : built_names()) {
    const size_t index = settings.weights.size();
    const bool is_in_place = index < slots_.size() && slots_[index].name == name;
    settings.weights.push_back(is_in_place ? slots_[index].tensor : tensor(name));
  }
  return settings;
}

ops::RecurrentResult RNNBase::run(const Tensor& input, const ops::RecurrentState& initial) const {
  return ops::run_padded(settings().network(), input, initial, option("batch_first").to_bool());
}

std::tuple<PackedSequence, ops::RecurrentState> RNNBase::run(const PackedSequence& input,
                                                             const ops::RecurrentState& initial) const {
  const auto [output, state] =
      ops::run_packed(settings().network(), input.data, input.batch_sizes, reordered(initial, input.sorted_indices));
  return {{output, input.batch_sizes, input.sorted_indices, input.unsorted_indices},
          reordered(state, input.unsorted_indices)};
}

void RNNBase::flatten_parameters() const { ops::pack_weights(settings().network()); }

RNNOptionsBase& RNNBase::options_base() {
  Entries shared = {{"mode", kModeNames[static_cast<size_t>(mode_of(kind(), fields()))]}};
  for (const Argument& field : RNNOptionsBase::kKind.signature()) {
    if (const Value* value = fields().find(field.name)) shared.emplace_back(field.name, *value);
  }
  options_base_.emplace(Options(RNNOptionsBase::kKind, {Value(std::move(shared))}));
  options_base_->watch(this);
  return *options_base_;
}

Options& RNNBase::options_named(std::string_view accessor) {
  return accessor == "options_base" ? options_base() : Layer::options_named(accessor);
}

void RNNBase::options_changed(const Options& changed, const Options& previous) {
  if (&changed.kind() != &RNNOptionsBase::kKind) {
    Layer::options_changed(changed, previous);
    return;
  }

  const ErrorSubject subject(name().c_str());
  const std::string_view mode = changed["mode"].to_string();
  TORCHLET_CHECK(mode[0] == kind().name[0], "the mode must stay that of a {}, got {}", kind().name, mode);
  TORCHLET_CHECK(mode == RNNBaseMode::kLSTM || changed["proj_size"] == 0, "only an LSTM has proj_size, got {}",
                 changed["proj_size"].to_int());
  Entries own;
  for (const auto& [name, value] : changed.entries()) {
    if (fields().find(name) != nullptr) own.emplace_back(name, value);
  }
  if (fields().find("nonlinearity") != nullptr)
    own.emplace_back("nonlinearity", mode == RNNBaseMode::kRNN_RELU ? "relu" : "tanh");
  Layer::options_named("options").update(own);
}

std::string RNNBase::extra_repr() const {
  return describe(format("input_size hidden_size {}?num_layers ?bias ?batch_first ?dropout ?bidirectional",
                         fields().find("proj_size") != nullptr ? "?proj_size " : ""));
}

void RNNCellBase::build() {
  const int64_t input_size = option_at_least("input_size", 0);
  const int64_t hidden_size = option_at_least("hidden_size", 1);
  const int64_t gates = gate_count(mode_of(kind(), fields())) * hidden_size;
  const ops::Distribution initial = fan_in_uniform(hidden_size);
  add_parameter("weight_ih", {gates, input_size}, initial);
  add_parameter("weight_hh", {gates, hidden_size}, initial);
  add_parameter("bias_ih", {gates}, initial, option("bias").to_bool());
  add_parameter("bias_hh", {gates}, initial, option("bias").to_bool());
}

ops::RecurrentState RNNCellBase::step(const Tensor& input, const ops::RecurrentState& initial) const {
  return ops::run_cell(mode_of(kind(), fields()),
                       {tensor("weight_ih"), tensor("weight_hh"), tensor("bias_ih"), tensor("bias_hh")}, input,
                       initial);
}

std::string RNNCellBase::extra_repr() const {
  return describe(fields().find("nonlinearity") != nullptr ? "input_size hidden_size ?bias ?nonlinearity"
                                                           : "input_size hidden_size ?bias");
}

}  // namespace torchlet::nn
