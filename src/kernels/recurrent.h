#pragma once

#include <cstdint>

#include "kernels/packed_matrix.h"

namespace torchlet::kernels {

enum class RecurrentMode : uint8_t { kLstm, kGru, kRnnTanh, kRnnRelu };

constexpr int gate_count(RecurrentMode mode) {
  if (mode == RecurrentMode::kLstm) return 4;
  return mode == RecurrentMode::kGru ? 3 : 1;
}

/// One direction of one layer. The rows of `input` and `output` are the first step's sequences, then the second's...
struct RecurrentPass {
  RecurrentMode mode;
  /// Each with its own bias, because a GRU's reset gate multiplies only the state's.
  const PackedMatrix* input_weights;
  const PackedMatrix* state_weights;
  /// Null unless this is an LSTM with `proj_size`.
  const PackedMatrix* projection;

  size_t steps;
  size_t batch;
  /// How many of the first sequences reach each step; null if all do.
  const int64_t* batch_sizes;
  size_t rows;
  bool reverse;

  const float* input;
  /// Null for a cell, which wants only the state.
  float* output;
  size_t output_stride;
  /// [batch, width] each: the initial state, updated in place. Only an LSTM has `cell`.
  float* hidden;
  float* cell;
};

void run_recurrent(const RecurrentPass& pass);

}  // namespace torchlet::kernels
