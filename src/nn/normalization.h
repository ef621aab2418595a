#pragma once

#include "nn/normalization.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/feature_map.h"
#include "ops/normalization.gen.h"

namespace torchlet::nn {

TORCHLET_FRAGMENT(FEATURES, "int num_features, float eps=1e-05, float? momentum=0.1")
TORCHLET_FRAGMENT(BATCH, "$FEATURES, bool affine=True, bool track_running_stats=True, $DEVICE")
TORCHLET_FRAGMENT(INSTANCE, "$FEATURES, bool affine=False, bool track_running_stats=False, $DEVICE")
TORCHLET_FRAGMENT(TENSORS,
                  "Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, "
                  "Tensor? num_batches_tracked")

/// What the batch and instance normalisations share.
class ChannelNorm : public Layer {
 public:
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

/// What the batch normalisations of every rank share.
class BatchNorm : public ChannelNorm {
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

 protected:
  using ChannelNorm::ChannelNorm;
};

/// What the instance normalisations of every rank share.
class InstanceNorm : public ChannelNorm {
 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    const Value& momentum = option("momentum");
    return ops::batched_like(
        input,
        ops::instance_norm(ops::with_batch(input, spatial_dims()), tensor("running_mean"), tensor("running_var"),
                           tensor("weight"), tensor("bias"), is_training() || !option("track_running_stats").to_bool(),
                           momentum.is_none() ? 0 : momentum.to_double(), option("eps").to_double()));
  }

 protected:
  using ChannelNorm::ChannelNorm;
};

/// Normalises each channel of [batch, channels] or [batch, channels, length].
class BatchNorm1d : public BatchNorm {
  TORCHLET_LAYER(BatchNorm1d, "$BATCH", "$TENSORS");
};

/// Normalises each channel of [batch, channels, height, width].
class BatchNorm2d : public BatchNorm {
  TORCHLET_LAYER(BatchNorm2d, "$BATCH", "$TENSORS");
};

/// Normalises each channel of [batch, channels, depth, height, width].
class BatchNorm3d : public BatchNorm {
  TORCHLET_LAYER(BatchNorm3d, "$BATCH", "$TENSORS");
};

/// Normalises each channel of each sample of [batch, channels, length].
class InstanceNorm1d : public InstanceNorm {
  TORCHLET_LAYER(InstanceNorm1d, "$INSTANCE", "$TENSORS");
};

/// Normalises each channel of each sample of [batch, channels, height, width].
class InstanceNorm2d : public InstanceNorm {
  TORCHLET_LAYER(InstanceNorm2d, "$INSTANCE", "$TENSORS");
};

/// Normalises each channel of each sample of [batch, channels, depth, height, width].
class InstanceNorm3d : public InstanceNorm {
  TORCHLET_LAYER(InstanceNorm3d, "$INSTANCE", "$TENSORS");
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

/// Divides by the root mean square over the last dimensions, which are `normalized_shape`.
class RMSNorm : public Layer {
  TORCHLET_LAYER(RMSNorm, "int[1] normalized_shape, float? eps=None, bool elementwise_affine=True, $DEVICE",
                 "Tensor? weight");

 public:
  TORCHLET_METHOD("forward(Tensor x) -> Tensor")
  Tensor compute(const Tensor& x) const {
    return ops::rms_norm(x, options_.normalized_shape(), weight(), options_.eps());
  }

  std::string extra_repr() const override { return describe("normalized_shape =eps =elementwise_affine"); }

 private:
  void build() override {
    add_parameter("weight", options_.normalized_shape(), ops::Distribution::constant(1), options_.elementwise_affine());
  }
};

/// Normalises each of `num_groups` groups of channels, within each sample.
class GroupNorm : public Layer {
  TORCHLET_LAYER(GroupNorm, "int num_groups, int num_channels, float eps=1e-05, bool affine=True, $DEVICE",
                 "Tensor? weight, Tensor? bias");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::group_norm(input, options_.num_groups(), weight(), bias(), options_.eps());
  }

  std::string extra_repr() const override { return describe("num_groups num_channels =eps =affine"); }

 private:
  void build() override {
    const int64_t channels = option_at_least("num_channels", 0);
    TORCHLET_CHECK(channels % option_at_least("num_groups", 1) == 0,
                   "num_channels must be a multiple of num_groups ({}), got {}", options_.num_groups(), channels);
    add_parameter("weight", {channels}, ops::Distribution::constant(1), options_.affine());
    add_parameter("bias", {channels}, ops::Distribution::constant(0), options_.affine());
  }
};

/// input / (k + alpha × the mean square of `size` neighbouring channels) to the power `beta`.
class LocalResponseNorm : public Layer {
  TORCHLET_LAYER(LocalResponseNorm, "int size, float alpha=0.0001, float beta=0.75, float k=1.0");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::local_response_norm(input, options_.size(), options_.alpha(), options_.beta(), options_.k());
  }

  std::string extra_repr() const override { return describe("size =alpha =beta =k"); }
};

}  // namespace torchlet::nn
