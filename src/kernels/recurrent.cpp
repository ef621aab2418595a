#include "kernels/recurrent.h"

#include <algorithm>

#include "kernels/gemm.h"
#include "kernels/vector_math.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;
using simd::times_sigmoid;

// One sequence at one step. Both products hold PyTorch's gates one after another, `width` floats each.
struct Gates {
  size_t width;
  const float* from_input;
  float* from_state;

  TORCHLET_INLINE Float4 sum(size_t gate, size_t at) const {
    return load(from_input + (gate * width) + at) + load(from_state + (gate * width) + at);
  }
};

// A state that decays in silence would turn subnormal, which some processors compute a hundred times slower.
TORCHLET_INLINE Float4 flush_tiny(Float4 x) {
  constexpr float kTiny = 1e-18F;  // Its square, which tanh takes, is still normal.
  return wasm_v128_andnot(x, simd::abs(x) < simd::constant<kTiny>());
}

// The gates come from exp. With tanh, a shut one would still let 1e-7 through, which a cell adds up step after step.
[[gnu::noinline]] void update_lstm(Gates gates, float* cell, float* hidden) {
  for (size_t at = 0; at < gates.width; at += kLanes) {
    const Float4 written = times_sigmoid(simd::tanh(gates.sum(2, at)), gates.sum(0, at));
    const Float4 next = times_sigmoid(load(cell + at), gates.sum(1, at)) + written;
    simd::store(cell + at, flush_tiny(next), gates.width - at);
  }
  // A second loop, so that the processor overlaps the chains of different lanes and not of dependent gates.
  for (size_t at = 0; at < gates.width; at += kLanes) {
    simd::store(hidden + at, flush_tiny(times_sigmoid(simd::tanh(load(cell + at)), gates.sum(3, at))),
                gates.width - at);
  }
}

[[gnu::noinline]] void update_gru(Gates gates, float* hidden) {
  const size_t both_gates = 2 * gates.width;
  for (size_t at = 0; at < both_gates; at += kLanes) {
    simd::store(gates.from_state + at, times_sigmoid(simd::constant<1.0F>(), gates.sum(0, at)), both_gates - at);
  }
  for (size_t at = 0; at < gates.width; at += kLanes) {
    const Float4 reset = load(gates.from_state + at);
    const Float4 update = load(gates.from_state + gates.width + at);
    const Float4 fresh = simd::tanh(
        simd::multiply_add(reset, load(gates.from_state + both_gates + at), load(gates.from_input + both_gates + at)));
    simd::store(hidden + at, flush_tiny(simd::multiply_add(update, load(hidden + at) - fresh, fresh)),
                gates.width - at);
  }
}

[[gnu::noinline]] void update_rnn(Gates gates, bool is_relu, float* hidden) {
  for (size_t at = 0; at < gates.width; at += kLanes) {
    const Float4 sum = gates.sum(0, at);
    simd::store(hidden + at, flush_tiny(is_relu ? simd::at_least(sum, Float4{}) : simd::tanh(sum)), gates.width - at);
  }
}

class Runner {
 public:
  explicit Runner(const RecurrentPass& pass)
      : pass_(pass),
        gates_width_(pass.state_weights->columns()),
        width_(gates_width_ / gate_count(pass.mode)),
        state_width_(pass.state_weights->depth()),
        chunk_rows_(std::min(pass.rows, std::max(pass.batch, kChunkRows))),
        scratch_(Buffer::of<float>((static_cast<int64_t>(chunk_rows_ + pass.batch) * gates_width_) +
                                   (pass.projection != nullptr ? static_cast<int64_t>(pass.batch) * width_ : 0))) {}

  void run() {
    const size_t input_width = pass_.input_weights->depth();
    size_t chunk_begin = 0;
    size_t chunk_end = 0;
    size_t done = 0;
    for (size_t count = 0; count < pass_.steps; ++count) {
      const size_t step = pass_.reverse ? pass_.steps - 1 - count : count;
      const size_t batch = pass_.batch_sizes != nullptr ? static_cast<size_t>(pass_.batch_sizes[step]) : pass_.batch;
      const size_t row = pass_.reverse ? pass_.rows - done - batch : done;

      // In a stream of single steps, the product whose weights are still in cache goes first.
      const bool is_state_first = pass_.state_weights->was_backwards();
      if (is_state_first) multiply_state(batch);
      if (row < chunk_begin || row + batch > chunk_end) {
        const size_t rows = std::min(chunk_rows_, pass_.rows - done);
        chunk_begin = pass_.reverse ? row + batch - rows : row;
        chunk_end = chunk_begin + rows;
        gemm(rows, pass_.input + (chunk_begin * input_width), input_width, *pass_.input_weights, scratch_.data<float>(),
             gates_width_);
      }
      if (!is_state_first) multiply_state(batch);
      advance(row, batch, scratch_.data<float>() + ((row - chunk_begin) * gates_width_));
      done += batch;
    }
  }

 private:
  // The inputs' products are made this many rows at a time: enough for a full-speed GEMM, and they stay in cache.
  static constexpr size_t kChunkRows = 128;

  float* state_products() const { return scratch_.data<float>() + (chunk_rows_ * gates_width_); }

  void multiply_state(size_t batch) const {
    gemm(batch, pass_.hidden, state_width_, *pass_.state_weights, state_products(), gates_width_);
  }

  void advance(size_t row, size_t batch, const float* from_input) {
    float* from_state = state_products();
    float* unprojected = pass_.projection != nullptr ? from_state + (pass_.batch * gates_width_) : pass_.hidden;

    for (size_t sequence = 0; sequence < batch; ++sequence) {
      const Gates gates{width_, from_input + (sequence * gates_width_), from_state + (sequence * gates_width_)};
      float* hidden = unprojected + (sequence * width_);
      if (pass_.mode == RecurrentMode::kLstm) {
        update_lstm(gates, pass_.cell + (sequence * width_), hidden);
      } else if (pass_.mode == RecurrentMode::kGru) {
        update_gru(gates, hidden);
      } else {
        update_rnn(gates, pass_.mode == RecurrentMode::kRnnRelu, hidden);
      }
    }
    if (pass_.projection != nullptr) gemm(batch, unprojected, width_, *pass_.projection, pass_.hidden, state_width_);

    for (size_t sequence = 0; pass_.output != nullptr && sequence < batch; ++sequence) {
      const float* hidden = pass_.hidden + (sequence * state_width_);
      float* output = pass_.output + ((row + sequence) * pass_.output_stride);
      for (size_t at = 0; at < state_width_; at += kLanes)
        simd::store(output + at, load(hidden + at), state_width_ - at);
    }
  }

  const RecurrentPass& pass_;
  size_t gates_width_;
  size_t width_;
  size_t state_width_;
  size_t chunk_rows_;
  Buffer scratch_;
};

}  // namespace

void run_recurrent(const RecurrentPass& pass) {
  if (pass.rows > 0) Runner(pass).run();
}

}  // namespace torchlet::kernels
