// ATen's recurrent ops, which exported programs call. Users have the layers instead.
#include "ops/aten_recurrent.gen.h"
#include "ops/recurrent.h"

namespace torchlet::ops {
namespace {

// `hx` is one tensor, or an LSTM's two.
RecurrentState to_state(RecurrentMode mode, const Value& hx) {
  if (mode != RecurrentMode::kLstm) return {hx.to_tensor(), {}};
  const auto [hidden, cell] = from_value<TensorPair>(hx);
  return {hidden, cell};
}

Value run_layers(const RecurrentNetwork& network, const Tensor& input, const Tensor& batch_sizes, const Value& hx,
                 bool batch_first) {
  const RecurrentState initial = to_state(network.mode, hx);
  const auto [output, state] = batch_sizes.defined() ? run_packed(network, input, batch_sizes, initial)
                                                     : run_padded(network, input, initial, batch_first);
  return state.cell.defined() ? Value::list({output, state.hidden, state.cell}) : Value::list({output, state.hidden});
}

Value run_step(RecurrentMode mode, const Tensor& input, const Value& hx, TensorList weights) {
  const auto [hidden, cell] = run_cell(mode, weights, input, to_state(mode, hx));
  return cell.defined() ? Value::list({hidden, cell}) : hidden;
}

}  // namespace

TORCHLET_FRAGMENT(LAYERS,
                  "Tensor|Tensor[] hx, Tensor[] params, bool has_biases, int num_layers, float dropout, bool train, "
                  "bool bidirectional")
TORCHLET_FRAGMENT(PADDED, "(Tensor input, Tensor? batch_sizes=None, $LAYERS, bool batch_first=False) -> Tensor[]")
TORCHLET_FRAGMENT(PACKED, "(Tensor data:input, Tensor batch_sizes, $LAYERS) -> Tensor[]")
TORCHLET_FRAGMENT(
    CELL, "(Tensor input, Tensor|Tensor[] hx, Tensor w_ih, Tensor w_hh, Tensor? b_ih=None, Tensor? b_hh=None) -> Any")

TORCHLET_OP("lstm.input$PADDED", aten)
TORCHLET_OP("lstm.data$PACKED", aten)
Value lstm(const Tensor& input, const Tensor& batch_sizes, const Value& hx, TensorList params, bool has_biases,
           int64_t num_layers, double dropout, bool train, bool bidirectional, bool batch_first) {
  return run_layers({RecurrentMode::kLstm, params, has_biases, num_layers, bidirectional, train ? dropout : 0}, input,
                    batch_sizes, hx, batch_first);
}

TORCHLET_OP("lstm_cell$CELL", aten)
Value lstm_cell(const Tensor& input, const Value& hx, const Tensor& w_ih, const Tensor& w_hh, const Tensor& b_ih,
                const Tensor& b_hh) {
  return run_step(RecurrentMode::kLstm, input, hx, {w_ih, w_hh, b_ih, b_hh});
}

TORCHLET_OP("gru.input$PADDED", aten)
TORCHLET_OP("gru.data$PACKED", aten)
Value gru(const Tensor& input, const Tensor& batch_sizes, const Value& hx, TensorList params, bool has_biases,
          int64_t num_layers, double dropout, bool train, bool bidirectional, bool batch_first) {
  return run_layers({RecurrentMode::kGru, params, has_biases, num_layers, bidirectional, train ? dropout : 0}, input,
                    batch_sizes, hx, batch_first);
}

TORCHLET_OP("gru_cell$CELL", aten)
Value gru_cell(const Tensor& input, const Value& hx, const Tensor& w_ih, const Tensor& w_hh, const Tensor& b_ih,
               const Tensor& b_hh) {
  return run_step(RecurrentMode::kGru, input, hx, {w_ih, w_hh, b_ih, b_hh});
}

TORCHLET_OP("rnn_tanh.input$PADDED", aten)
TORCHLET_OP("rnn_tanh.data$PACKED", aten)
Value rnn_tanh(const Tensor& input, const Tensor& batch_sizes, const Value& hx, TensorList params, bool has_biases,
               int64_t num_layers, double dropout, bool train, bool bidirectional, bool batch_first) {
  return run_layers({RecurrentMode::kRnnTanh, params, has_biases, num_layers, bidirectional, train ? dropout : 0},
                    input, batch_sizes, hx, batch_first);
}

TORCHLET_OP("rnn_tanh_cell$CELL", aten)
Value rnn_tanh_cell(const Tensor& input, const Value& hx, const Tensor& w_ih, const Tensor& w_hh, const Tensor& b_ih,
                    const Tensor& b_hh) {
  return run_step(RecurrentMode::kRnnTanh, input, hx, {w_ih, w_hh, b_ih, b_hh});
}

TORCHLET_OP("rnn_relu.input$PADDED", aten)
TORCHLET_OP("rnn_relu.data$PACKED", aten)
Value rnn_relu(const Tensor& input, const Tensor& batch_sizes, const Value& hx, TensorList params, bool has_biases,
               int64_t num_layers, double dropout, bool train, bool bidirectional, bool batch_first) {
  return run_layers({RecurrentMode::kRnnRelu, params, has_biases, num_layers, bidirectional, train ? dropout : 0},
                    input, batch_sizes, hx, batch_first);
}

TORCHLET_OP("rnn_relu_cell$CELL", aten)
Value rnn_relu_cell(const Tensor& input, const Value& hx, const Tensor& w_ih, const Tensor& w_hh, const Tensor& b_ih,
                    const Tensor& b_hh) {
  return run_step(RecurrentMode::kRnnRelu, input, hx, {w_ih, w_hh, b_ih, b_hh});
}

}  // namespace torchlet::ops
