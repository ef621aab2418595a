// Normalisation.
#include <cmath>

#include "kernels/rows.h"
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/layout.h"
#include "ops/normalization.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using simd::Float4;

void check_optional(const Tensor& tensor, const Dims& shape, const char* name) {
  if (!tensor.defined()) return;
  check_dtype(tensor, DType::kFloat32, name);
  check_shape(tensor, shape, name);
}

// Each channel's mean and biased variance over the batch and all positions.
TensorPair channel_moments(const Tensor& input, size_t count) {
  const Dense<float> rows(transpose(input, 0, 1));
  const Tensor means = Tensor::empty({input.size(1)});
  const Tensor variances = Tensor::empty({input.size(1)});
  for (size_t channel = 0; channel < means.numel(); ++channel) {
    const kernels::Moments moments = kernels::row_moments(rows.data() + (channel * count), count);
    means.mutable_data<float>()[channel] = static_cast<float>(moments.mean);
    variances.mutable_data<float>()[channel] = static_cast<float>(moments.variance);
  }
  return {means, variances};
}

void move_towards(const Tensor& running, const Tensor& observed, double momentum) {
  if (running.defined()) copy_(running, add(mul(running, 1 - momentum), observed, momentum));
}

}  // namespace

/// Normalises each channel (dimension 1): by the running statistics, or in training by the batch's, which it folds
/// into the running ones.
TORCHLET_OP(
    "batch_norm(Tensor input, Tensor? running_mean, Tensor? running_var, Tensor? weight=None, "
    "Tensor? bias=None, bool training=False, float momentum=0.1, float eps=1e-05) -> Tensor",
    functional)
TORCHLET_OP(
    "batch_norm(Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, "
    "bool training, float momentum, float eps, bool cudnn_enabled) -> Tensor")
Tensor batch_norm(const Tensor& input, const Tensor& running_mean, const Tensor& running_var, const Tensor& weight,
                  const Tensor& bias, bool training, double momentum, double eps) {
  check_dtype(input, DType::kFloat32, "input");
  TORCHLET_CHECK(input.dim() >= 2, "input must be [batch, channels, ...], got shape {}", input.shape());
  const int64_t channels = input.size(1);
  check_optional(running_mean, {channels}, "running_mean, for input's channels,");
  check_optional(running_var, {channels}, "running_var, for input's channels,");
  check_optional(weight, {channels}, "weight, for input's channels,");
  check_optional(bias, {channels}, "bias, for input's channels,");
  TORCHLET_CHECK(eps >= 0, "eps must not be negative, got {}", eps);
  TORCHLET_CHECK(training || (running_mean.defined() && running_var.defined()),
                 "needs running_mean and running_var unless training");
  if (input.numel() == 0) return clone(input);

  Tensor mean = running_mean;
  Tensor variance = running_var;
  const int64_t count = input.numel() / channels;
  if (training) {
    TORCHLET_CHECK(count > 1, "batch statistics need more than one value in each channel, got shape {}", input.shape());
    std::tie(mean, variance) = channel_moments(input, static_cast<size_t>(count));
  }

  Dims shape = Dims::filled(input.dim() - 1, 1);
  shape[0] = channels;
  const auto per_channel = [&](const Tensor& values) { return reshape(values, shape); };
  static constexpr Formula kScale = {.floats = kernels::float_loop<2, 1>([](Float4 spread, Float4 gain, Float4 least) {
                                       return gain / simd::sqrt(spread + least);
                                     })};
  const Tensor scale =
      elementwise(kScale, {variance, weight.defined() ? Operand(weight) : 1}, {static_cast<float>(eps)});
  static constexpr Formula kApply = {.floats =
                                         kernels::float_loop<4>([](Float4 x, Float4 centre, Float4 gain, Float4 shift) {
                                           return ((x - centre) * gain) + shift;
                                         })};
  Tensor result = elementwise(
      kApply, {input, per_channel(mean), per_channel(scale), bias.defined() ? Operand(per_channel(bias)) : 0});

  if (training) {
    move_towards(running_mean, mean, momentum);
    move_towards(running_var, mul(variance, static_cast<double>(count) / static_cast<double>(count - 1)), momentum);
  }
  return contiguous(result);
}

/// Normalises over the last dimensions, which are `normalized_shape`.
TORCHLET_OP(
    "layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, Tensor? bias=None, "
    "float eps=1e-05) -> Tensor",
    torch, functional)
Tensor layer_norm(const Tensor& input, const Dims& normalized_shape, const Tensor& weight, const Tensor& bias,
                  double eps) {
  check_dtype(input, DType::kFloat32, "input");
  const int leading = input.dim() - normalized_shape.size();
  TORCHLET_CHECK(!normalized_shape.empty() && leading >= 0 && input.shape().slice(leading) == normalized_shape,
                 "input's last dimensions must be normalized_shape {}, got shape {}", normalized_shape, input.shape());
  check_optional(weight, normalized_shape, "weight");
  check_optional(bias, normalized_shape, "bias");

  const Dense<float> rows(input);
  const Dense<float> weights(weight);
  const Dense<float> biases(bias);
  Tensor result = Tensor::empty(input.shape());
  auto* output = result.mutable_data<float>();
  const auto length = static_cast<size_t>(normalized_shape.product());
  for (size_t at = 0; at < result.numel(); at += length) {
    kernels::normalize_row(rows.data() + at, length, eps, weights.data(), biases.data(), output + at);
  }
  return result;
}

}  // namespace torchlet::ops
