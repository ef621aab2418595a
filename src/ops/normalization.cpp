// Normalisation.
#include "kernels/normalization.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/normalization.gen.h"
#include "ops/power.gen.h"
#include "ops/resample.h"

namespace torchlet::ops {
namespace {

using kernels::Moments;

void check_optional(const Tensor& tensor, const Dims& shape, const char* name) {
  if (!tensor.defined()) return;
  check_dtype(tensor, DType::kFloat32, name);
  check_shape(tensor, shape, name);
}

// The moments of the union of `count` equal sets, which are `step` apart.
Moments merged(const Moments* parts, size_t count, size_t step) {
  double mean = 0;
  for (size_t index = 0; index < count; ++index) mean += parts[index * step].mean;
  mean /= count;
  double variance = 0;
  for (size_t index = 0; index < count; ++index) {
    const Moments& part = parts[index * step];
    variance += part.variance + ((part.mean - mean) * (part.mean - mean));
  }
  return {mean, variance / count};
}

void move_towards(const Tensor& running, const Tensor& observed, double momentum) {
  if (running.defined()) copy_(running, add(mul(running, 1 - momentum), observed, momentum));
}

// Normalises [batch, channels, ...] by statistics that are constant within each channel of a sample.
class ChannelNormalizer {
 public:
  ChannelNormalizer(const Tensor& input, const Tensor& weight, const Tensor& bias, double eps)
      : input_(input),
        channels_(count_channels(input)),
        weight_(per_channel(weight, "weight, for input's channels,")),
        bias_(per_channel(bias, "bias, for input's channels,")),
        eps_(eps),
        map_(input),
        batch_(input.numel() > 0 ? static_cast<size_t>(input.shape()[0]) : 0),
        positions_(input.numel() > 0 ? static_cast<size_t>(input.numel()) / batch_ / channels_ : 0) {}

  void check_running(const Tensor& mean, const Tensor& variance, bool are_needed) const {
    per_channel(mean, "running_mean, for input's channels,");
    per_channel(variance, "running_var, for input's channels,");
    TORCHLET_CHECK(!are_needed || (mean.defined() && variance.defined()),
                   "needs running_mean and running_var when it does not use the input's statistics");
    TORCHLET_CHECK(mean.defined() == variance.defined(), "needs both running_mean and running_var, or neither");
  }

  Tensor by_running_statistics(const Tensor& mean, const Tensor& variance, Order visible) const {
    Tensor result = empty_result(visible);
    const Buffer scales = Buffer::of<float>(channels_);
    kernels::find_scales(channels_, Dense<float>(variance).data(), weight_.data(), static_cast<float>(eps_),
                         scales.data<float>());
    transform({channels_, Dense<float>(mean).data(), scales.data<float>(), bias_.data()}, 0, batch_, result);
    return result;
  }

  // Uses the moments of each channel over the batch, or else of each group of channels within a sample.
  Tensor by_own_statistics(bool over_batch, size_t group_channels, Order visible) {
    Tensor result = empty_result(visible);
    if (batch_ == 0) return result;
    sets_ = over_batch ? 1 : batch_;
    measure(over_batch, group_channels);

    const Buffer buffer = Buffer::of<float>(int64_t{3} * channels_);
    auto* centres = buffer.data<float>();
    float* scales = centres + channels_;
    float* shifts = scales + channels_;
    for (size_t set = 0; set < sets_; ++set) {
      for (size_t channel = 0; channel < channels_; ++channel) {
        const auto [mean, variance] = moments()[(set * channels_) + channel];
        const double scale = (weight_.data() != nullptr ? weight_[channel] : 1) / std::sqrt(variance + eps_);
        centres[channel] = static_cast<float>(mean);
        scales[channel] = static_cast<float>(scale);
        shifts[channel] =
            static_cast<float>(((centres[channel] - mean) * scale) + (bias_.data() != nullptr ? bias_[channel] : 0));
      }
      transform({channels_, centres, scales, shifts}, set, batch_ / sets_, result);
    }
    return result;
  }

  // Folds the moments that `by_own_statistics` found into the running ones.
  void update(const Tensor& running_mean, const Tensor& running_var, double momentum) const {
    if (batch_ == 0 || !running_mean.defined()) return;
    const size_t count = positions_ * (batch_ / sets_);
    const Tensor means = Tensor::empty(running_mean.shape());
    const Tensor variances = Tensor::empty(running_mean.shape());
    for (size_t channel = 0; channel < channels_; ++channel) {
      Moments sum{};
      for (size_t at = channel; at < sets_ * channels_; at += channels_) {
        sum = {sum.mean + moments()[at].mean, sum.variance + moments()[at].variance};
      }
      means.mutable_data<float>()[channel] = static_cast<float>(sum.mean / sets_);
      variances.mutable_data<float>()[channel] = static_cast<float>(sum.variance / sets_ * count / (count - 1));
    }
    move_towards(running_mean, means, momentum);
    move_towards(running_var, variances, momentum);
  }

 private:
  static size_t count_channels(const Tensor& input) {
    check_dtype(input, DType::kFloat32, "input");
    TORCHLET_CHECK(input.dim() >= 2, "input must be [batch, channels, ...], got shape {}", input.shape());
    return static_cast<size_t>(input.shape()[1]);
  }

  Tensor per_channel(const Tensor& values, const char* name) const {
    check_optional(values, {input_.shape()[1]}, name);
    return values;
  }

  Moments* moments() const { return moments_.data<Moments>(); }
  bool is_planar() const { return map_.order() == Order::kPlanar && positions_ > 1; }
  Tensor empty_result(Order visible) const { return empty_feature_map(input_.shape(), map_.order(), visible); }

  void measure(bool over_batch, size_t group_channels) {
    const size_t rows = is_planar() ? batch_ : sets_;
    moments_ = Buffer::of<Moments>(static_cast<int64_t>(rows) * channels_);
    const size_t positions = positions_ * (batch_ / rows);
    for (size_t at = 0; at < rows * channels_ && !is_planar(); at += channels_) {
      kernels::column_moments(map_.data() + (at * positions), positions, channels_, moments() + at);
    }
    for (size_t at = 0; at < rows * channels_; at += group_channels) {
      const Moments group = is_planar()
                                ? kernels::row_moments(map_.data() + (at * positions), group_channels * positions)
                                : merged(moments() + at, group_channels, 1);
      std::fill_n(moments() + at, group_channels, group);
    }
    for (size_t channel = 0; over_batch && channel < channels_; ++channel) {
      moments()[channel] = merged(moments() + channel, rows, channels_);
    }
  }

  void transform(const kernels::ChannelTransform& by, size_t first_sample, size_t samples, const Tensor& result) const {
    const size_t start = first_sample * channels_ * positions_;
    kernels::transform_channels(by, is_planar() ? samples : samples * positions_, is_planar() ? positions_ : 1,
                                map_.data() + start, floats_of(result) + start);
  }

  const Tensor& input_;
  size_t channels_;
  Dense<float> weight_;
  Dense<float> bias_;
  double eps_;
  FeatureMap map_;
  size_t batch_;  // Zero for any empty input.
  size_t positions_;
  // The moments of each channel, for each set of samples that share them.
  size_t sets_ = 0;
  Buffer moments_;
};

void check_several_values(int64_t count, const Tensor& input) {
  TORCHLET_CHECK(count != 1, "statistics need more than one value, got input shape {}", input.shape());
}

int64_t count_positions(const Tensor& input) { return input.dim() > 2 ? input.shape().slice(2).product() : 1; }

Tensor normalize_last_dims(const Tensor& input, const Dims& normalized_shape, const Tensor& weight, const Tensor& bias,
                           double eps, bool is_centred, const Tensor& residual = {}) {
  check_dtype(input, DType::kFloat32, "input");
  const int leading = input.dim() - normalized_shape.size();
  TORCHLET_CHECK(!normalized_shape.empty() && leading >= 0 && input.shape().slice(leading) == normalized_shape,
                 "input's last dimensions must be normalized_shape {}, got shape {}", normalized_shape, input.shape());
  check_optional(weight, normalized_shape, "weight");
  check_optional(bias, normalized_shape, "bias");

  Tensor result = Tensor::empty(input.shape());
  if (result.numel() == 0) return result;
  const auto length = static_cast<size_t>(normalized_shape.product());
  kernels::normalize_rows(
      {length, eps, Dense<float>(weight).data(), Dense<float>(bias).data(), is_centred, Dense<float>(residual).data()},
      static_cast<size_t>(result.numel()) / length, Dense<float>(input).data(), result.mutable_data<float>());
  return result;
}

}  // namespace

/// Normalises each channel (dimension 1). `nn.functional.batch_norm` orders the arguments otherwise.
TORCHLET_OP(
    "batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, "
    "bool training, float momentum, float eps, bool cudnn_enabled) -> Tensor",
    torch)
Tensor aten_batch_norm(const Tensor& input, const Tensor& weight, const Tensor& bias, const Tensor& running_mean,
                       const Tensor& running_var, bool training, double momentum, double eps, bool /*cudnn_enabled*/) {
  ChannelNormalizer normalizer(input, weight, bias, eps);
  normalizer.check_running(running_mean, running_var, !training);
  if (!training) return normalizer.by_running_statistics(running_mean, running_var, suggested_order(input));
  Tensor result = normalizer.by_own_statistics(true, 1, suggested_order(input));
  normalizer.update(running_mean, running_var, momentum);
  return result;
}

/// Normalises each channel (dimension 1): by the running statistics, or in training by the batch's, which it folds
/// into the running ones.
TORCHLET_OP(
    "batch_norm(Tensor input, Tensor? running_mean, Tensor? running_var, Tensor? weight=None, "
    "Tensor? bias=None, bool training=False, float momentum=0.1, float eps=1e-05) -> Tensor",
    functional)
Tensor batch_norm(const Tensor& input, const Tensor& running_mean, const Tensor& running_var, const Tensor& weight,
                  const Tensor& bias, bool training, double momentum, double eps) {
  TORCHLET_CHECK(eps > 0, "eps must be positive, got {}", eps);
  if (training && input.size(0) == 1) check_several_values(count_positions(input), input);
  return aten_batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps, false);
}

/// Normalises each channel of each sample. `nn.functional.instance_norm` orders the arguments otherwise.
TORCHLET_OP(
    "instance_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, "
    "bool use_input_stats, float momentum, float eps, bool cudnn_enabled) -> Tensor",
    torch)
Tensor aten_instance_norm(const Tensor& input, const Tensor& weight, const Tensor& bias, const Tensor& running_mean,
                          const Tensor& running_var, bool use_input_stats, double momentum, double eps,
                          bool /*cudnn_enabled*/) {
  ChannelNormalizer normalizer(input, weight, bias, eps);
  normalizer.check_running(running_mean, running_var, !use_input_stats);
  if (!use_input_stats) return normalizer.by_running_statistics(running_mean, running_var, Order::kPlanar);
  Tensor result = normalizer.by_own_statistics(false, 1, Order::kPlanar);
  normalizer.update(running_mean, running_var, momentum);
  return result;
}

/// Normalises each channel of each sample: by its own statistics, which it folds into the running ones, or by those.
TORCHLET_OP(
    "instance_norm(Tensor input, Tensor? running_mean=None, Tensor? running_var=None, Tensor? weight=None, "
    "Tensor? bias=None, bool use_input_stats=True, float momentum=0.1, float eps=1e-05) -> Tensor",
    functional)
Tensor instance_norm(const Tensor& input, const Tensor& running_mean, const Tensor& running_var, const Tensor& weight,
                     const Tensor& bias, bool use_input_stats, double momentum, double eps) {
  if (use_input_stats) check_several_values(count_positions(input), input);
  return aten_instance_norm(input, weight, bias, running_mean, running_var, use_input_stats, momentum, eps, false);
}

/// Normalises each of `num_groups` groups of channels, within each sample.
TORCHLET_OP(
    "group_norm(Tensor input, int num_groups, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, "
    "bool cudnn_enabled=True) -> Tensor",
    torch)
Tensor aten_group_norm(const Tensor& input, int64_t num_groups, const Tensor& weight, const Tensor& bias, double eps) {
  ChannelNormalizer normalizer(input, weight, bias, eps);
  TORCHLET_CHECK(num_groups > 0 && input.size(1) % num_groups == 0,
                 "input's channels must be a multiple of num_groups ({}), got shape {}", num_groups, input.shape());
  return normalizer.by_own_statistics(false, static_cast<size_t>(input.size(1) / num_groups), suggested_order(input));
}

/// Normalises each of `num_groups` groups of channels, within each sample.
TORCHLET_OP(
    "group_norm(Tensor input, int num_groups, Tensor? weight=None, Tensor? bias=None, float eps=1e-05) -> Tensor",
    functional)
Tensor group_norm(const Tensor& input, int64_t num_groups, const Tensor& weight, const Tensor& bias, double eps) {
  check_several_values(input.numel(), input);
  return aten_group_norm(input, num_groups, weight, bias, eps);
}

/// Normalises over the last dimensions, which are `normalized_shape`.
TORCHLET_OP(
    "layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, Tensor? bias=None, "
    "float eps=1e-05) -> Tensor",
    functional)
TORCHLET_OP(
    "layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, Tensor? bias=None, "
    "float eps=1e-05, bool cudnn_enable=True) -> Tensor",
    torch)
Tensor layer_norm(const Tensor& input, const Dims& normalized_shape, const Tensor& weight, const Tensor& bias,
                  double eps) {
  return normalize_last_dims(input, normalized_shape, weight, bias, eps, true);
}

/// `layer_norm` of a sum, in one pass over each row. The optimiser of exported programs makes it.
TORCHLET_OP(
    "_add_layer_norm(Tensor input, Tensor other, SymInt[] normalized_shape, Tensor? weight=None, Tensor? bias=None, "
    "float eps=1e-05) -> Tensor",
    aten)
Tensor add_layer_norm(const Tensor& input, const Operand& other, const Dims& normalized_shape, const Tensor& weight,
                      const Tensor& bias, double eps) {
  const auto is_float = [](const Tensor& tensor) { return tensor.defined() && tensor.dtype() == DType::kFloat32; };
  if (!is_float(input) || !is_float(other.tensor) || input.shape() != other.tensor.shape())
    return layer_norm(add(input, other), normalized_shape, weight, bias, eps);
  return normalize_last_dims(input, normalized_shape, weight, bias, eps, true, other.tensor);
}

/// Divides by the root mean square over the last dimensions, which are `normalized_shape`.
TORCHLET_OP("rms_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, float? eps=None) -> Tensor", torch,
            functional)
Tensor rms_norm(const Tensor& input, const Dims& normalized_shape, const Tensor& weight, std::optional<double> eps) {
  const double epsilon = eps.value_or(std::numeric_limits<float>::epsilon());
  Tensor result = normalize_last_dims(input, normalized_shape, weight, {}, epsilon, false);
  if (suggested_order(input) == Order::kPlanar) return result;
  return copy_(empty_feature_map(input.shape(), Order::kChannelsLast, Order::kChannelsLast), result);
}

/// input / (k + alpha × the mean square of `size` neighbouring channels) to the power `beta`.
TORCHLET_OP("local_response_norm(Tensor input, int size, float alpha=0.0001, float beta=0.75, float k=1.0) -> Tensor",
            functional)
Tensor local_response_norm(const Tensor& input, int64_t size, double alpha, double beta, double k) {
  TORCHLET_CHECK(input.dim() >= 3, "input must be [batch, channels, positions...], got shape {}", input.shape());
  if (input.numel() == 0) return input;
  TORCHLET_CHECK(size > 0, "size must be positive, got {}", size);
  check_dtype(input, DType::kFloat32, "input");

  const int32_t channels = axis_size(input.size(1));
  const int32_t kernel = axis_size(channels + int64_t{axis_size(size)}) - channels;
  const kernels::WindowAxis slide = {.input = channels, .kernel = kernel, .padding = kernel / 2};
  ResampledAxes axes;
  kernels::ResampledAxis& axis = add_axis(axes, channels, channels);
  for (int32_t at = 0; at < channels; ++at) {
    const kernels::Taps taps = slide.taps(at);
    axis.reaches[at] = {taps.position, taps.count, static_cast<float>(alpha / kernel)};
  }

  const FeatureMap squares(mul(input, input));
  const Tensor sums = empty_feature_map(input.shape(), squares.order(), Order::kPlanar);
  const auto inner = static_cast<size_t>(squares.order() == Order::kPlanar ? count_positions(input) : 1);
  kernels::resample(kernels::Blend::kSum, axis, static_cast<size_t>(input.numel()) / channels / inner, inner,
                    squares.data(), floats_of(sums));
  return div(input, pow(add(sums, k), beta));
}

}  // namespace torchlet::ops
