#pragma once

#include "nn/recurrent.gen.h"
#include "ops/recurrent.h"

namespace torchlet::nn {

TORCHLET_FRAGMENT(
    STACK, "int num_layers=1, bool bias=True, bool batch_first=False, float dropout=0.0, bool bidirectional=False")
TORCHLET_FRAGMENT(STACK_WEIGHTS, "Tensor weight_*, Tensor bias_*")
TORCHLET_FRAGMENT(CELL, "int input_size, int hidden_size, bool bias=True")
TORCHLET_FRAGMENT(CELL_WEIGHTS, "Tensor weight_ih, Tensor weight_hh, Tensor? bias_ih, Tensor? bias_hh")

/// Which gates the recurrent engine runs. The values are Python's.
struct RNNBaseMode {
  static constexpr std::string_view kLSTM = "LSTM";
  static constexpr std::string_view kGRU = "GRU";
  static constexpr std::string_view kRNN_TANH = "RNN_TANH";
  static constexpr std::string_view kRNN_RELU = "RNN_RELU";
};

/// What `LSTM`, `GRU` and `RNN` share.
class RNNBase : public Layer {
  TORCHLET_OPTIONS(RNNOptionsBase,
                   "str{LSTM|GRU|RNN_TANH|RNN_RELU} mode, int input_size, int hidden_size, $STACK, int proj_size=0",
                   options_base)

 public:
  /// The options in the form that all modes share, by reference. The mode can change only between the two of `RNN`.
  RNNOptionsBase& options_base();
  void options_base(const RNNOptionsBase& options) { options_base() = options; }
  Options& options_named(std::string_view accessor) override;

  /// The weights and biases of each layer and direction.
  TORCHLET_METHOD("all_weights() -> Parameter[]")
  Tensors all_weights() const { return settings().weights; }

  /// Packs the weights now instead of at first use.
  TORCHLET_METHOD("flatten_parameters() -> ()")
  void flatten_parameters() const;

  std::string extra_repr() const override;

 protected:
  using Layer::Layer;

  void build() override;
  void options_changed(const Options& changed, const Options& previous) override;

  ops::RecurrentResult run(const Tensor& input, const ops::RecurrentState& initial) const;
  std::tuple<PackedSequence, ops::RecurrentState> run(const PackedSequence& input,
                                                      const ops::RecurrentState& initial) const;

 private:
  struct Settings {
    ops::RecurrentMode mode;
    Tensors weights;
    bool has_biases;
    int64_t num_layers;
    bool bidirectional;
    double dropout;

    ops::RecurrentNetwork network() const { return {mode, weights, has_biases, num_layers, bidirectional, dropout}; }
  };
  Settings settings() const;

  std::optional<RNNOptionsBase> options_base_;
};

/// A recurrent layer whose state is one tensor.
class SingleStateRNN : public RNNBase {
 public:
  /// Gives the last layer's output at every step, and every layer's final state.
  TORCHLET_METHOD("forward(Tensor input, Tensor? hx=None) -> (Tensor output, Tensor h_n)")
  TensorPair compute(const Tensor& input, const Tensor& hx) const {
    const auto [output, state] = run(input, {hx, {}});
    return {output, state.hidden};
  }

  /// The same for sequences of different lengths.
  TORCHLET_METHOD("forward(PackedSequence input, Tensor? hx=None) -> (PackedSequence output, Tensor h_n)")
  TORCHLET_METHOD(
      "forward_with_packed_input(PackedSequence packed_input:input, Tensor? hx=None) "
      "-> (PackedSequence output, Tensor h_n)")
  std::tuple<PackedSequence, Tensor> compute(const PackedSequence& input, const Tensor& hx) const {
    const auto [output, state] = run(input, {hx, {}});
    return {output, state.hidden};
  }

 protected:
  using RNNBase::RNNBase;
};

/// A stack of Elman layers, with tanh or ReLU.
class RNN : public SingleStateRNN {
  TORCHLET_LAYER(
      RNN,
      "int input_size, int hidden_size, int num_layers=1, str{tanh|relu} nonlinearity='tanh', bool bias=True, "
      "bool batch_first=False, float dropout=0.0, bool bidirectional=False, $DEVICE",
      "$STACK_WEIGHTS");
};

/// A stack of gated recurrent units.
class GRU : public SingleStateRNN {
  TORCHLET_LAYER(GRU, "int input_size, int hidden_size, $STACK, $DEVICE", "$STACK_WEIGHTS");
};

/// An LSTM's state as the engine takes it.
inline ops::RecurrentState lstm_state(const std::optional<TensorPair>& hx) {
  return hx ? ops::RecurrentState{std::get<0>(*hx), std::get<1>(*hx)} : ops::RecurrentState{};
}

/// A stack of long short-term memory layers.
class LSTM : public RNNBase {
  TORCHLET_LAYER(LSTM, "int input_size, int hidden_size, $STACK, int proj_size=0, $DEVICE", "$STACK_WEIGHTS");

 public:
  /// Gives the last layer's output at every step, and every layer's final hidden and cell states.
  TORCHLET_METHOD("forward(Tensor input, (Tensor, Tensor)? hx=None) -> (Tensor output, (Tensor h_n, Tensor c_n) state)")
  std::tuple<Tensor, TensorPair> compute(const Tensor& input, const std::optional<TensorPair>& hx) const {
    const auto [output, state] = run(input, lstm_state(hx));
    return {output, {state.hidden, state.cell}};
  }

  /// The same for sequences of different lengths.
  TORCHLET_METHOD(
      "forward(PackedSequence input, (Tensor, Tensor)? hx=None) "
      "-> (PackedSequence output, (Tensor h_n, Tensor c_n) state)")
  TORCHLET_METHOD(
      "forward_with_packed_input(PackedSequence packed_input:input, (Tensor, Tensor)? hx=None) "
      "-> (PackedSequence output, (Tensor h_n, Tensor c_n) state)")
  std::tuple<PackedSequence, TensorPair> compute(const PackedSequence& input,
                                                 const std::optional<TensorPair>& hx) const {
    const auto [output, state] = run(input, lstm_state(hx));
    return {output, {state.hidden, state.cell}};
  }
};

/// What `LSTMCell`, `GRUCell` and `RNNCell` share.
class RNNCellBase : public Layer {
 public:
  std::string extra_repr() const override;

 protected:
  using Layer::Layer;

  void build() override;
  ops::RecurrentState step(const Tensor& input, const ops::RecurrentState& initial) const;
};

/// A cell whose state is one tensor.
class SingleStateCell : public RNNCellBase {
 public:
  /// Gives the next state.
  TORCHLET_METHOD("forward(Tensor input, Tensor? hx=None) -> Tensor")
  Tensor compute(const Tensor& input, const Tensor& hx) const { return step(input, {hx, {}}).hidden; }

 protected:
  using RNNCellBase::RNNCellBase;
};

/// One step of an `RNN`.
class RNNCell : public SingleStateCell {
  TORCHLET_LAYER(RNNCell, "$CELL, str{tanh|relu} nonlinearity='tanh', $DEVICE", "$CELL_WEIGHTS");
};

/// One step of a `GRU`.
class GRUCell : public SingleStateCell {
  TORCHLET_LAYER(GRUCell, "$CELL, $DEVICE", "$CELL_WEIGHTS");
};

/// One step of an `LSTM`.
class LSTMCell : public RNNCellBase {
  TORCHLET_LAYER(LSTMCell, "$CELL, $DEVICE", "$CELL_WEIGHTS");

 public:
  /// Gives the next hidden and cell states.
  TORCHLET_METHOD("forward(Tensor input, (Tensor, Tensor)? hx=None) -> (Tensor h, Tensor c)")
  TensorPair compute(const Tensor& input, const std::optional<TensorPair>& hx) const {
    const auto [hidden, cell] = step(input, lstm_state(hx));
    return {hidden, cell};
  }
};

}  // namespace torchlet::nn
