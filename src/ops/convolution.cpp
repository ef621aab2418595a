#include "ops/convolution.h"

#include <algorithm>

#include "kernels/convolution.h"
#include "ops/convolution.gen.h"
#include "ops/layout.h"
#include "ops/packed_weights.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

int64_t for_axis(const Dims& values, int axis) { return values[values.size() == 1 ? 0 : axis]; }

void check_per_axis(const Dims& values, int spatial_dims, int64_t least, const char* name) {
  TORCHLET_CHECK((values.size() == 1 || values.size() == spatial_dims) &&
                     std::ranges::all_of(values, [=](int64_t value) { return value >= least && value <= INT32_MAX; }),
                 "{} must be at least {}, given once or for each of {} dimensions, got {}", name, least, spatial_dims,
                 values);
}

bool pads_to_same(const ConvolutionSettings& settings) {
  return settings.padding.is_string() && settings.padding.to_string() == "same";
}

void check_tensors(const Tensor& input, const Tensor& weight, const Tensor& bias, const ConvolutionSettings& settings) {
  const int rank = settings.spatial_dims + 2;
  check_dtype(input, DType::kFloat32, "input");
  check_dtype(weight, DType::kFloat32, "weight");
  TORCHLET_CHECK(input.dim() == rank || input.dim() == rank - 1,
                 "input must have {} dimensions, or {} without a batch, got shape {}", rank, rank - 1, input.shape());
  TORCHLET_CHECK(weight.dim() == rank && weight.shape()[0] > 0 && weight.shape()[0] % settings.groups == 0 &&
                     weight.shape().slice(2).product() > 0,
                 "weight must be [out_channels, in_channels / groups, kernel...] for {} dimensions and {} groups, got "
                 "shape {}",
                 settings.spatial_dims, settings.groups, weight.shape());
  const int64_t channels = weight.shape()[1] * settings.groups;
  TORCHLET_CHECK(input.size(1 - rank) == channels, "input must have in_channels ({}) channels, got shape {}", channels,
                 input.shape());
  if (bias.defined()) {
    check_dtype(bias, DType::kFloat32, "bias");
    check_shape(bias, {weight.shape()[0]}, "bias");
  }
}

// The strides of a [batch, channels, ...] array that is stored channels-last.
Dims channels_last_strides(const Dims& shape) {
  Dims strides = shape;
  int64_t stride = shape[1];
  for (int dim = shape.size() - 1; dim >= 2; stride *= shape[dim--]) strides[dim] = stride;
  strides[1] = 1;
  strides[0] = stride;
  return strides;
}

Tensor convolve_batch(const Tensor& input, const Tensor& weight, const Tensor& bias,
                      const ConvolutionSettings& settings) {
  kernels::Convolution convolution;
  const Dims padding = settings.padding.is_string() ? Dims{0} : settings.padding.to_dims();
  Dims pad;
  Dims padded = input.shape();
  Dims shape = input.shape();
  shape[1] = weight.shape()[0];
  for (int axis = settings.spatial_dims - 1; axis >= 0; --axis) {
    const int64_t size = input.shape()[axis + 2];
    const int64_t kernel = weight.shape()[axis + 2];
    const int64_t stride = for_axis(settings.stride, axis);
    const int64_t dilation = for_axis(settings.dilation, axis);
    const int64_t reach = (kernel - 1) * dilation;
    const int64_t total = pads_to_same(settings) ? reach : 2 * for_axis(padding, axis);
    TORCHLET_CHECK(size > 0 && size + total > reach,
                   "the padded input must be at least as large as the kernel, got input shape {} and weight shape {}",
                   input.shape(), weight.shape());

    pad.append({total / 2, total - (total / 2)});
    padded[axis + 2] = size + total;
    shape[axis + 2] = ((size + total - reach - 1) / stride) + 1;
    const bool has_zeros = settings.padding_mode == PaddingMode::kConstant;
    convolution.axes[axis + 3 - settings.spatial_dims] = {
        .input = static_cast<size_t>(size + total),
        .output = static_cast<size_t>(shape[axis + 2]),
        .kernel = static_cast<size_t>(kernel),
        .stride = static_cast<size_t>(stride),
        .dilation = static_cast<size_t>(dilation),
        .first = static_cast<size_t>(has_zeros ? total / 2 : 0),
        .last = static_cast<size_t>(size + (has_zeros ? total / 2 : total))};
  }

  Tensor result = empty_channels_last(shape);
  if (result.numel() == 0) return result;

  // One copy both pads the input and puts it channels-last.
  const Located source = locate(input);
  const Dims strides = channels_last_strides(padded);
  bool is_ready = padded == input.shape();
  for (int dim = 0; dim < input.dim(); ++dim) is_ready &= padded[dim] == 1 || source.strides[dim] == strides[dim];
  const Buffer staged = is_ready ? Buffer() : Buffer::of<float>(padded.product());
  if (!is_ready) pad_into(input, pad, settings.padding_mode, 0, {staged.data(), DType::kFloat32, strides});

  convolution.batch = static_cast<size_t>(shape[0]);
  convolution.input_channels = static_cast<size_t>(padded[1]);
  convolution.output_channels = static_cast<size_t>(shape[1]);
  convolution.input = is_ready ? source.as<float>() : staged.data<float>();
  convolution.output = locate_for_writing(result).as<float>();
  if (settings.groups > 1 && settings.groups == padded[1] && settings.groups == shape[1]) {
    kernels::convolve_depthwise(convolution, packed_weights(weight, bias)->matrix());
  } else {
    kernels::convolve(convolution, packed_weights(weight, bias, settings.groups)->groups);
  }
  return result;
}

}  // namespace

void check_settings(const ConvolutionSettings& settings) {
  TORCHLET_CHECK(settings.groups > 0 && settings.groups <= INT32_MAX, "groups must be positive, got {}",
                 settings.groups);
  check_per_axis(settings.stride, settings.spatial_dims, 1, "stride");
  check_per_axis(settings.dilation, settings.spatial_dims, 1, "dilation");
  if (!settings.padding.is_string()) {
    check_per_axis(settings.padding.to_dims(), settings.spatial_dims, 0, "padding");
  } else if (pads_to_same(settings)) {
    TORCHLET_CHECK(settings.stride.product() == 1, "padding 'same' needs stride 1, got {}", settings.stride);
  } else {
    TORCHLET_CHECK(settings.padding == "valid", "padding must be 'valid' or 'same', got {}", settings.padding.repr());
  }
}

Tensor convolve(const Tensor& input, const Tensor& weight, const Tensor& bias, const ConvolutionSettings& settings) {
  check_settings(settings);
  check_tensors(input, weight, bias, settings);
  if (input.dim() == weight.dim()) return convolve_batch(input, weight, bias, settings);
  return select(convolve_batch(unsqueeze(input, 0), weight, bias, settings), 0, 0);
}

/// Slides `weight` [out_channels, in_channels / groups, size] along `input` [batch, in_channels, length].
TORCHLET_OP(
    "conv1d(Tensor input, Tensor weight, Tensor? bias=None, SymInt[1] stride=1, "
    "SymInt[1]|str{valid|same} padding=0, SymInt[1] dilation=1, SymInt groups=1) -> Tensor",
    torch, functional)
Tensor conv1d(const Tensor& input, const Tensor& weight, const Tensor& bias, const Dims& stride, const Value& padding,
              const Dims& dilation, int64_t groups) {
  return convolve(input, weight, bias, {1, stride, padding, dilation, groups});
}

}  // namespace torchlet::ops
