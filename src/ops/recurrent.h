// The one engine behind LSTM, GRU and RNN, and their cells.
#pragma once

#include "kernels/recurrent.h"
#include "tensor/tensor.h"

namespace torchlet::ops {

using kernels::RecurrentMode;

/// A stack of recurrent layers.
struct RecurrentNetwork {
  RecurrentMode mode;
  /// For each layer and direction: weight_ih, weight_hh, then both biases if any, then weight_hr if any.
  TensorList weights;
  bool has_biases;
  int64_t num_layers;
  bool bidirectional;
  /// Applied between layers; zero outside training.
  double dropout;
};

/// Only an LSTM has `cell`. An undefined `hidden` stands for a state of zeros.
struct RecurrentState {
  Tensor hidden;
  Tensor cell;
};

struct RecurrentResult {
  Tensor output;
  RecurrentState state;
};

/// Runs over [steps, batch, features], over [batch, steps, features] if `batch_first`, or over [steps, features].
RecurrentResult run_padded(const RecurrentNetwork& network, const Tensor& input, const RecurrentState& initial,
                           bool batch_first);
/// Runs over a packed sequence's data. The states are in its order, longest first.
RecurrentResult run_packed(const RecurrentNetwork& network, const Tensor& data, const Tensor& batch_sizes,
                           const RecurrentState& initial);
/// Takes one step from [batch, features] or [features]. `weights` is weight_ih, weight_hh, and biases or `None`.
RecurrentState run_cell(RecurrentMode mode, TensorList weights, const Tensor& input, const RecurrentState& initial);

/// Packs the weights now instead of at first use.
void pack_weights(const RecurrentNetwork& network);

}  // namespace torchlet::ops
