#include "ops/recurrent.h"

#include <cstring>

#include "ops/dropout.gen.h"
#include "ops/layout.h"
#include "ops/packed_sequence.h"
#include "ops/packed_weights.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

bool is_float_of_shape(const Tensor& tensor, int64_t rows, int64_t columns) {
  return tensor.defined() && tensor.dtype() == DType::kFloat32 && tensor.dim() == 2 && tensor.shape()[0] == rows &&
         tensor.shape()[1] == columns;
}

// The sizes that a network's weights imply, and the packed weights of each of its passes.
class Network {
 public:
  explicit Network(const RecurrentNetwork& network) : network_(network), directions_(network.bidirectional ? 2 : 1) {
    const size_t count = network.weights.size();
    const size_t unprojected = network.has_biases ? 4 : 2;
    TORCHLET_CHECK(network.num_layers > 0 && network.num_layers <= count, "num_layers must fit the {} weights, got {}",
                   count, network.num_layers);
    per_pass_ = count / passes();
    has_projection_ = network.mode == RecurrentMode::kLstm && per_pass_ == unprojected + 1;
    TORCHLET_CHECK(count == passes() * (unprojected + (has_projection_ ? 1 : 0)),
                   "expected {} weights for each of {} layers and directions, got {}", unprojected, passes(), count);

    for (const Tensor& weight : network.weights.first(2)) {
      TORCHLET_CHECK(weight.defined() && weight.dim() == 2, "weight_ih and weight_hh must be matrices");
    }
    input_size = network.weights[0].shape()[1];
    hidden_size = network.weights[1].shape()[0] / gate_count(network.mode);
    state_size = has_projection_ ? network.weights[1].shape()[1] : hidden_size;
    TORCHLET_CHECK(hidden_size > 0 && state_size > 0, "hidden_size must be positive, got weight_hh of shape {}",
                   network.weights[1].shape());
  }

  size_t directions() const { return directions_; }
  size_t passes() const { return static_cast<size_t>(network_.num_layers) * directions_; }
  int64_t output_size() const { return state_size * static_cast<int64_t>(directions_); }

  struct Packed {
    Ref<PackedWeights> input;
    Ref<PackedWeights> state;
    Ref<PackedWeights> projection;
  };

  Packed pack(size_t pass) const {
    const Tensor* weights = network_.weights.data() + (pass * per_pass_);
    const int64_t gates = hidden_size * gate_count(network_.mode);
    const Tensor none;
    return {pack_one("weight_ih", weights[0], gates, pass < directions_ ? input_size : output_size(),
                     network_.has_biases ? weights[2] : none),
            pack_one("weight_hh", weights[1], gates, state_size, network_.has_biases ? weights[3] : none),
            has_projection_ ? pack_one("weight_hr", weights[per_pass_ - 1], state_size, hidden_size, none)
                            : Ref<PackedWeights>()};
  }

  int64_t input_size;
  int64_t hidden_size;
  int64_t state_size;

 private:
  static Ref<PackedWeights> pack_one(const char* name, const Tensor& weight, int64_t rows, int64_t columns,
                                     const Tensor& bias) {
    if (!is_float_of_shape(weight, rows, columns)) [[unlikely]] {
      check_dtype(weight, DType::kFloat32, name);
      check_shape(weight, {rows, columns}, name);
    }
    if (bias.defined()) {
      check_dtype(bias, DType::kFloat32, "a bias");
      check_shape(bias, {rows}, "a bias");
    }
    return packed_weights(weight, bias);
  }

  const RecurrentNetwork& network_;
  size_t directions_;
  size_t per_pass_;
  bool has_projection_;
};

// The input as the kernel sees it.
struct Steps {
  size_t count;
  size_t batch;
  const int64_t* batch_sizes;
  size_t rows;
  /// The states' shape, less the last dimension.
  Dims state_shape;
  bool wants_output;
};

// A new tensor that starts as the initial state; the kernel turns it into the final one.
Tensor start_state(const Tensor& initial, Dims shape, int64_t width, const char* name) {
  shape.push_back(width);
  if (initial.defined()) {
    check_dtype(initial, DType::kFloat32, name);
    check_shape(initial, shape, name);
  }
  Tensor state = Tensor::empty(shape);
  if (initial.defined()) {
    std::memcpy(state.mutable_data<float>(), Dense<float>(initial).data(), state.nbytes());
  } else {
    std::memset(state.mutable_data<float>(), 0, state.nbytes());
  }
  return state;
}

// `given` is the input as the user passed it, and `input` is the same with time first.
RecurrentResult run(const RecurrentNetwork& description, const Tensor& given, const Tensor& input, const Steps& steps,
                    const RecurrentState& initial) {
  const Network network(description);
  check_dtype(input, DType::kFloat32, "input");
  TORCHLET_CHECK(input.shape().back() == network.input_size,
                 "input's last dimension must be input_size ({}), got shape {}", network.input_size, given.shape());

  const bool has_cell = description.mode == RecurrentMode::kLstm;
  RecurrentResult result{
      input,
      {start_state(initial.hidden, steps.state_shape, network.state_size, "the hidden state"),
       has_cell ? start_state(initial.cell, steps.state_shape, network.hidden_size, "the cell state") : Tensor()}};
  auto* hidden = result.state.hidden.mutable_data<float>();
  float* cell = has_cell ? result.state.cell.mutable_data<float>() : nullptr;

  for (size_t pass = 0; pass < network.passes();) {
    const Dense<float> rows(pass > 0 && description.dropout > 0 ? dropout(result.output, description.dropout, true)
                                                                : result.output);
    float* output = nullptr;
    if (steps.wants_output) {
      Dims shape = input.shape();
      shape.back() = network.output_size();
      result.output = Tensor::empty(shape);
      output = result.output.mutable_data<float>();
    }

    for (size_t direction = 0; direction < network.directions(); ++direction, ++pass) {
      const Network::Packed packed = network.pack(pass);
      kernels::run_recurrent({.mode = description.mode,
                              .input_weights = &packed.input->matrix(),
                              .state_weights = &packed.state->matrix(),
                              .projection = packed.projection ? &packed.projection->matrix() : nullptr,
                              .steps = steps.count,
                              .batch = steps.batch,
                              .batch_sizes = steps.batch_sizes,
                              .rows = steps.rows,
                              .reverse = direction == 1,
                              .input = rows.data(),
                              .output = output + (direction * network.state_size),
                              .output_stride = static_cast<size_t>(network.output_size()),
                              .hidden = hidden + (pass * steps.batch * network.state_size),
                              .cell = has_cell ? cell + (pass * steps.batch * network.hidden_size) : nullptr});
    }
  }
  return result;
}

int64_t count_passes(const RecurrentNetwork& network) { return network.num_layers * (network.bidirectional ? 2 : 1); }

}  // namespace

RecurrentResult run_padded(const RecurrentNetwork& network, const Tensor& input, const RecurrentState& initial,
                           bool batch_first) {
  TORCHLET_CHECK(input.dim() == 2 || input.dim() == 3,
                 "input must have 3 dimensions, or 2 without a batch, got shape {}", input.shape());
  const bool is_batched = input.dim() == 3;
  const bool is_swapped = is_batched && batch_first;
  const Tensor by_time = is_swapped ? transpose(input, 0, 1) : input;
  const auto count = static_cast<size_t>(by_time.shape()[0]);
  const auto batch = static_cast<size_t>(is_batched ? by_time.shape()[1] : 1);
  TORCHLET_CHECK(count > 0, "input must have at least one step, got shape {}", input.shape());

  Steps steps{count, batch, nullptr, count * batch, {count_passes(network)}, true};
  if (is_batched) steps.state_shape.push_back(batch);
  RecurrentResult result = run(network, input, by_time, steps, initial);
  if (is_swapped) result.output = transpose(result.output, 0, 1);
  return result;
}

RecurrentResult run_packed(const RecurrentNetwork& network, const Tensor& data, const Tensor& batch_sizes,
                           const RecurrentState& initial) {
  const int64_t batch = check_batch_sizes(data, batch_sizes);
  TORCHLET_CHECK(data.dim() == 2, "a packed input's data must be [rows, features], got shape {}", data.shape());
  const Dense<int64_t> sizes(batch_sizes);
  const Steps steps{static_cast<size_t>(batch_sizes.numel()), static_cast<size_t>(batch),     sizes.data(),
                    static_cast<size_t>(data.size(0)),        {count_passes(network), batch}, true};
  return run(network, data, data, steps, initial);
}

RecurrentState run_cell(RecurrentMode mode, TensorList weights, const Tensor& input, const RecurrentState& initial) {
  TORCHLET_CHECK(input.dim() == 1 || input.dim() == 2,
                 "input must have 2 dimensions, or 1 without a batch, got shape {}", input.shape());
  const auto batch = static_cast<size_t>(input.dim() == 2 ? input.shape()[0] : 1);
  const Steps steps{1, batch, nullptr, batch, input.shape().slice(0, input.dim() - 1), false};
  return run({mode, weights, true, 1, false, 0}, input, input, steps, initial).state;
}

void pack_weights(const RecurrentNetwork& network) {
  const Network checked(network);
  for (size_t pass = 0; pass < checked.passes(); ++pass) checked.pack(pass);
}

}  // namespace torchlet::ops
