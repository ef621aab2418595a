#pragma once

#include "nn/normalization.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/layout.h"
#include "ops/normalization.gen.h"

namespace torchlet::nn {

/// What the batch normalisations of every rank share.
class BatchNorm : public Layer {
 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    const int rank = spatial_dims() + 2;
    TORCHLET_CHECK(input.dim() == rank || (rank == 3 && input.dim() == 2),
                   "input must have {} dimensions, got shape {}",
                   rank == 3 ? std::string("2 or 3") : format("{}", rank), input.shape());

    const bool is_tracking = is_training() && option("track_running_stats").to_bool();
    const bool uses_running = !is_training() || is_tracking;
    const Tensor mean = uses_running ? tensor("running_mean") : Tensor();
    const Tensor variance = uses_running ? tensor("running_var") : Tensor();
    const Tensor counter = is_tracking ? tensor("num_batches_tracked") : Tensor();
    const int64_t batches = counter.defined() ? ops::Dense<int64_t>(counter)[0] + 1 : 0;

    // With no momentum, the running statistics are a plain average.
    const Value& momentum = option("momentum");
    const double average = batches > 0 ? 1 / static_cast<double>(batches) : 0;
    Tensor result = ops::batch_norm(input, mean, variance, tensor("weight"), tensor("bias"),
                                    is_training() || (!mean.defined() && !variance.defined()),
                                    momentum.is_none() ? average : momentum.to_double(), option("eps").to_double());
    if (counter.defined()) ops::fill_(counter, batches);
    return result;
  }

  std::string extra_repr() const override {
    return describe("num_features =eps =momentum =affine =track_running_stats");
  }

 protected:
  using Layer::Layer;

  void build() override {
    const Dims shape = {option_at_least("num_features", 0)};
    const bool tracks = option("track_running_stats").to_bool();
    add_parameter("weight", shape, ops::Distribution::constant(1), option("affine").to_bool());
    add_parameter("bias", shape, ops::Distribution::constant(0), option("affine").to_bool());
    register_buffer("running_mean", tracks ? ops::zeros(shape) : Tensor());
    register_buffer("running_var", tracks ? ops::ones(shape) : Tensor());
    register_buffer("num_batches_tracked", tracks ? ops::zeros({}, DType::kInt64) : Tensor());
  }
};

/// Normalises each channel of [batch, channels] or [batch, channels, length].
class BatchNorm1d : public BatchNorm {
  TORCHLET_LAYER(
      BatchNorm1d,
      "int num_features, float eps=1e-05, float? momentum=0.1, bool affine=True, "
      "bool track_running_stats=True, $DEVICE",
      "Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, Tensor? num_batches_tracked");
};

/// Normalises each channel of [batch, channels, height, width].
class BatchNorm2d : public BatchNorm {
  TORCHLET_LAYER(
      BatchNorm2d,
      "int num_features, float eps=1e-05, float? momentum=0.1, bool affine=True, "
      "bool track_running_stats=True, $DEVICE",
      "Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, Tensor? num_batches_tracked");
};

/// Normalises over the last dimensions, which are `normalized_shape`.
class LayerNorm : public Layer {
  TORCHLET_LAYER(LayerNorm,
                 "int[1] normalized_shape, float eps=1e-05, bool elementwise_affine=True, bool bias=True, $DEVICE",
                 "Tensor? weight, Tensor? bias");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::layer_norm(input, options_.normalized_shape(), weight(), bias(), options_.eps());
  }

  std::string extra_repr() const override { return describe("normalized_shape =eps =elementwise_affine"); }

 private:
  void build() override {
    const bool is_affine = options_.elementwise_affine();
    add_parameter("weight", options_.normalized_shape(), ops::Distribution::constant(1), is_affine);
    add_parameter("bias", options_.normalized_shape(), ops::Distribution::constant(0), is_affine && options_.bias());
  }
};

}  // namespace torchlet::nn
