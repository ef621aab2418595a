#include "ops/pooling.h"

#include <algorithm>
#include <cmath>

#include "kernels/pooling.h"
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/power.gen.h"
#include "ops/random.gen.h"
#include "ops/reduction.gen.h"
#include "ops/resample.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::Blend;
using kernels::kSpatialAxes;
using kernels::ResampledAxis;
using kernels::WindowAxis;

Tensor poolable_batch(const Tensor& input, int spatial_dims) {
  Tensor batch = with_batch(input, spatial_dims);
  TORCHLET_CHECK(batch.numel() > 0 || batch.shape().slice(1).product() > 0,
                 "only the batch may be empty, got input shape {}", input.shape());
  return batch;
}

// PyTorch pools a sequence as an image of one row.
Order order_as_image(const Tensor& input, const Tensor& batch) {
  if (input.dim() != batch.dim() || (input.is_contiguous() && input.dim() == 3)) return Order::kPlanar;
  return suggested_order(batch.dim() == 3 ? unsqueeze(batch, 2) : batch);
}

// Of the pools over volumes, only `max_pool3d` follows its input's order.
Order order_unless_volume(const Tensor& input, const Tensor& batch) {
  return batch.dim() == kSpatialAxes + 2 ? Order::kPlanar : order_as_image(input, batch);
}

void check_window(const PoolingWindow& window) {
  check_per_axis(window.kernel_size, window.spatial_dims, 1, "kernel_size");
  if (!window.stride.empty()) check_per_axis(window.stride, window.spatial_dims, 1, "stride");
  check_per_axis(window.padding, window.spatial_dims, 0, "padding");
  check_per_axis(window.dilation, window.spatial_dims, 1, "dilation");
}

WindowAxis window_axis(const PoolingWindow& window, int index, int64_t size) {
  return {.input = axis_size(size),
          .kernel = for_axis(window.kernel_size, index),
          .stride = for_axis(window.stride.empty() ? window.kernel_size : window.stride, index),
          .dilation = for_axis(window.dilation, index),
          .padding = for_axis(window.padding, index)};
}

// Each reach's weight is its count, with the padding if `counts_padding`.
ResampledAxes sliding_axes(const Tensor& batch, const PoolingWindow& window, bool counts_padding) {
  check_window(window);
  ResampledAxes axes;
  for (int index = 0; index < window.spatial_dims; ++index) {
    WindowAxis slide = window_axis(window, index, batch.shape()[index + 2]);
    TORCHLET_CHECK(slide.padding <= slide.kernel / 2, "padding must be at most half of kernel_size {}, got {}",
                   window.kernel_size, window.padding);
    fit_windows(slide, (int64_t{2} * slide.padding) + (window.ceil_mode ? slide.stride - 1 : 0), batch.shape());
    const int32_t end = slide.input + slide.padding;
    if (window.ceil_mode && (slide.output - 1) * slide.stride >= end) --slide.output;

    ResampledAxis& axis = add_axis(axes, slide.input, slide.output);
    axis.dilation = slide.dilation;
    for (int32_t at = 0; at < slide.output; ++at) {
      const kernels::Taps taps = slide.taps(at);
      const int32_t padded_count = std::min(slide.kernel, end + slide.padding - (at * slide.stride));
      // A dilated window can step over all the data. PyTorch's index for it is that of its first tap beyond.
      const int32_t first = taps.count > 0
                                ? taps.position
                                : slide.dilation - 1 - ((slide.padding - (at * slide.stride) - 1) % slide.dilation);
      axis.reaches[at] = {first, taps.count, static_cast<float>(counts_padding ? padded_count : taps.count)};
    }
  }
  return axes;
}

// Each reach's weight is its count.
ResampledAxes adaptive_axes(const Tensor& batch, const Value& output_size) {
  const int spatial_dims = batch.dim() - 2;
  TORCHLET_CHECK(!output_size.is_list() || output_size.items().size() == spatial_dims,
                 "output_size must be given once or for each of {} dimensions, got {}", spatial_dims,
                 output_size.repr());
  ResampledAxes axes;
  for (int index = 0; index < spatial_dims; ++index) {
    const Value& given = output_size.is_list() ? output_size.items()[index] : output_size;
    const int64_t inputs = batch.shape()[index + 2];
    const int64_t outputs = given.is_none() ? inputs : given.to_int();
    TORCHLET_CHECK(outputs >= 0, "output_size must not be negative, got {}", output_size.repr());

    ResampledAxis& axis = add_axis(axes, inputs, outputs);
    for (int32_t at = 0; at < outputs; ++at) {
      const auto first = static_cast<int32_t>(at * inputs / outputs);
      const auto count = static_cast<int32_t>((((at + 1) * inputs) + outputs - 1) / outputs) - first;
      axis.reaches[at] = {first, count, static_cast<float>(count)};
    }
  }
  return axes;
}

Tensor means_of(const Tensor& batch, ResampledAxes axes, Order visible) {
  check_dtype(batch, DType::kFloat32, "input");
  for (ResampledAxis& axis : axes) {
    for (kernels::Reach& reach : axis.reaches) reach.weight = 1 / reach.weight;
  }
  return resample(Blend::kSum, batch, axes, visible);
}

kernels::Pooling pooling_of(const Tensor& batch, const ResampledAxes& axes) {
  return {axes, static_cast<size_t>(batch.shape()[0]), static_cast<size_t>(batch.shape()[1])};
}

int64_t* integers_of(const Tensor& result) { return locate(result).as<int64_t>(); }

TensorPair maxima_of(const Tensor& input, const Tensor& batch, const ResampledAxes& axes, Order visible,
                     bool with_indices) {
  const bool is_float = batch.dtype() == DType::kFloat32;
  if (is_float && !with_indices) return {batched_like(input, resample(Blend::kMaximum, batch, axes, visible)), {}};

  const Dims shape = resampled_shape(batch, axes);
  const Tensor maxima =
      empty_feature_map(shape, Order::kChannelsLast, visible, is_float ? DType::kFloat32 : DType::kInt64);
  const Tensor indices = empty_feature_map(shape, Order::kChannelsLast, visible, DType::kInt64);
  if (maxima.numel() > 0 && is_float) {
    kernels::pool_with_indices(pooling_of(batch, axes), FeatureMap(batch, Order::kChannelsLast).data(),
                               floats_of(maxima), integers_of(indices));
  } else if (maxima.numel() > 0) {
    kernels::pool_integer_maxima(pooling_of(batch, axes), Dense<int64_t>(movedim(batch, {1}, {-1})).data(),
                                 batch.dtype() == DType::kInt32 ? INT32_MIN : INT64_MIN, integers_of(maxima),
                                 integers_of(indices));
  }
  return {batched_like(input, to(maxima, batch.dtype())), batched_like(input, indices)};
}

Dims fractional_size(const Tensor& batch, const Value& output_size, const Value& output_ratio) {
  const int spatial_dims = batch.dim() - 2;
  TORCHLET_CHECK(!output_size.is_none() || !output_ratio.is_none(), "needs output_size or output_ratio");
  Dims size = output_size.to_dims();
  if (output_size.is_none()) {
    TORCHLET_CHECK(!output_ratio.is_list() || output_ratio.items().size() == spatial_dims,
                   "output_ratio must be given once or for each of {} dimensions, got {}", spatial_dims,
                   output_ratio.repr());
    for (int index = 0; index < spatial_dims; ++index) {
      const double ratio = (output_ratio.is_list() ? output_ratio.items()[index] : output_ratio).to_double();
      size.push_back(convert_element<int64_t>(static_cast<double>(batch.shape()[index + 2]) * ratio));
    }
  }
  check_per_axis(size, spatial_dims, 0, "output_size");
  return size;
}

// Spreads the windows from one end to the other, at steps that `sample` rounds up or down.
void place_fractional_windows(ResampledAxis& axis, int32_t kernel, float sample) {
  const auto last = static_cast<int32_t>(axis.input) - kernel;
  const size_t gaps = axis.reaches.size() - 1;
  const float step = static_cast<float>(last) / static_cast<float>(gaps);
  for (size_t at = 0; at < gaps; ++at) {
    const float first = std::trunc((static_cast<float>(at) + sample) * step) - std::trunc(sample * step);
    axis.reaches[at] = {static_cast<int32_t>(std::clamp<int64_t>(convert_element<int64_t>(first), 0, last)), kernel, 1};
  }
  axis.reaches[gaps] = {last, kernel, 1};
}

Dims unpooled_shape(const Tensor& batch, const PoolingWindow& window, const std::optional<Dims>& output_size) {
  check_window(window);
  const int rank = window.spatial_dims;
  TORCHLET_CHECK(!output_size || output_size->size() == rank || output_size->size() == rank + 2,
                 "output_size must have {} or {} sizes, got {}", rank, rank + 2, *output_size);
  Dims shape = batch.shape();
  for (int index = 0; index < rank; ++index) {
    const WindowAxis slide = window_axis(window, index, shape[index + 2]);
    const int64_t usual = (int64_t{slide.input - 1} * slide.stride) + slide.kernel - (int64_t{2} * slide.padding);
    shape[index + 2] = output_size ? (*output_size)[output_size->size() - rank + index] : usual;
    TORCHLET_CHECK(shape[index + 2] > usual - slide.stride && shape[index + 2] < usual + slide.stride,
                   "size {} of the output must be within {} of {}, got output_size {}", index, slide.stride - 1, usual,
                   *output_size);
  }
  return shape;
}

}  // namespace

TensorPair max_pool(const Tensor& input, const PoolingWindow& window, bool with_indices) {
  const DType dtype = input.dtype();
  TORCHLET_CHECK(dtype == DType::kFloat32 || (is_integral(dtype) && dtype != DType::kBool && dtype != DType::kInt8),
                 "input must be float32, int64, int32 or uint8, got {}", dtype);
  const Tensor batch = poolable_batch(input, window.spatial_dims);
  // For sequences, PyTorch has a kernel of their own that gives no indices and knows only the planar order.
  const Order visible = window.spatial_dims == 1 && !with_indices ? Order::kPlanar : order_as_image(input, batch);
  return maxima_of(input, batch, sliding_axes(batch, window, false), visible, with_indices);
}

TensorPair adaptive_max_pool(const Tensor& input, int spatial_dims, const Value& output_size, bool with_indices) {
  check_dtype(input, DType::kFloat32, "input");
  const Tensor batch = poolable_batch(input, spatial_dims);
  return maxima_of(input, batch, adaptive_axes(batch, output_size), order_unless_volume(input, batch), with_indices);
}

TensorPair fractional_max_pool(const Tensor& input, int spatial_dims, const Dims& kernel_size, const Value& output_size,
                               const Value& output_ratio, const Tensor& random_samples) {
  check_dtype(input, DType::kFloat32, "input");
  const Tensor batch = poolable_batch(input, spatial_dims);
  check_per_axis(kernel_size, spatial_dims, 1, "kernel_size");
  const Dims size = fractional_size(batch, output_size, output_ratio);
  const bool is_volume = spatial_dims == kSpatialAxes;
  ResampledAxes axes;
  for (int index = 0; index < spatial_dims; ++index) {
    const int64_t most = batch.shape()[index + 2] - for_axis(kernel_size, index) + (is_volume ? 0 : 1);
    TORCHLET_CHECK(for_axis(size, index) <= most, "output_size {} with kernel_size {} is too large for input shape {}",
                   size, kernel_size, input.shape());
    add_axis(axes, batch.shape()[index + 2], for_axis(size, index));
  }

  const Dims samples_shape = {batch.shape()[0], batch.shape()[1], spatial_dims};
  const Tensor samples = random_samples.defined() ? random_samples : rand(samples_shape);
  check_dtype(samples, DType::kFloat32, "_random_samples");
  TORCHLET_CHECK(samples.dim() == 3 && samples.shape()[0] >= samples_shape[0] &&
                     samples.shape().slice(1) == samples_shape.slice(1),
                 "_random_samples must have shape {}, got {}", samples_shape, samples.shape());

  const Dims shape = resampled_shape(batch, axes);
  const Tensor maxima = Tensor::empty(shape);
  const Tensor indices = Tensor::empty(shape, DType::kInt64);
  const Dense<float> planes(batch);
  const Dense<float> draws(samples);
  const int64_t inputs = batch.shape().slice(2).product();
  const int64_t outputs = shape.slice(2).product();
  for (int64_t plane = 0; plane * outputs < maxima.numel(); ++plane) {
    for (int index = 0; index < spatial_dims; ++index) {
      // An image's samples have the width first.
      const float sample = draws[(plane * spatial_dims) + (is_volume ? index : 1 - index)];
      place_fractional_windows(axes[index], for_axis(kernel_size, index), sample);
    }
    kernels::pool_with_indices({axes, 1, 1}, &planes[plane * inputs], maxima.mutable_data<float>() + (plane * outputs),
                               indices.mutable_data<int64_t>() + (plane * outputs));
  }
  return {batched_like(input, maxima), batched_like(input, indices)};
}

Tensor average_pool(const Tensor& input, const PoolingWindow& window, bool count_include_pad,
                    std::optional<int64_t> divisor_override) {
  TORCHLET_CHECK(divisor_override != 0, "divisor_override must not be zero");
  const Tensor batch = poolable_batch(input, window.spatial_dims);
  ResampledAxes axes = sliding_axes(batch, window, count_include_pad);
  for (int index = 0; index < window.spatial_dims; ++index) {
    TORCHLET_CHECK(window.spatial_dims < kSpatialAxes || axes[index].input >= for_axis(window.kernel_size, index),
                   "a volume must be at least as large as kernel_size {}, got input shape {}", window.kernel_size,
                   input.shape());
    if (!divisor_override) continue;
    for (kernels::Reach& reach : axes[index].reaches)
      reach.weight = index == 0 ? static_cast<float>(*divisor_override) : 1;
  }

  const Order visible = order_unless_volume(input, batch);
  if (input.dtype() != DType::kInt64) return batched_like(input, means_of(batch, std::move(axes), visible));
  const Tensor means = empty_feature_map(resampled_shape(batch, axes), Order::kChannelsLast, visible, DType::kInt64);
  kernels::pool_integer_means(pooling_of(batch, axes), Dense<int64_t>(movedim(batch, {1}, {-1})).data(),
                              integers_of(means));
  return batched_like(input, means);
}

Tensor adaptive_average_pool(const Tensor& input, int spatial_dims, const Value& output_size) {
  const Tensor batch = with_batch(input, spatial_dims);
  ResampledAxes axes = adaptive_axes(batch, output_size);
  if (std::ranges::all_of(axes, [](const ResampledAxis& axis) { return axis.reaches.size() == 1; })) {
    return mean(input, Dims{-1, -2, -3}.slice(0, spatial_dims), true);
  }
  TORCHLET_CHECK(batch.shape().slice(2).product() > 0, "the pooled dimensions must not be empty, got input shape {}",
                 input.shape());
  return batched_like(input, means_of(batch, std::move(axes), order_unless_volume(input, batch)));
}

Tensor lp_pool(const Tensor& input, const PoolingWindow& window, double norm_type) {
  TORCHLET_CHECK(norm_type != 0, "norm_type must not be zero");
  const Tensor means = average_pool(pow(input, norm_type), window, true, std::nullopt);
  double taps = 1;
  for (int index = 0; index < window.spatial_dims; ++index) taps *= for_axis(window.kernel_size, index);
  return pow(mul(means, taps), 1 / norm_type);
}

Tensor max_unpool(const Tensor& input, const Tensor& indices, const PoolingWindow& window,
                  const std::optional<Dims>& output_size) {
  check_dtype(input, DType::kFloat32, "input");
  check_dtype(indices, DType::kInt64, "indices");
  check_shape(indices, input.shape(), "indices");
  const Tensor batch = poolable_batch(input, window.spatial_dims);
  const Dims shape = unpooled_shape(batch, window, output_size);
  const Order visible = window.spatial_dims == 2 ? order_as_image(input, batch) : Order::kPlanar;
  const Tensor result = zero_(empty_feature_map(shape, Order::kChannelsLast, visible));

  const Dense<float> values(movedim(batch, {1}, {-1}));
  const Dense<int64_t> targets(movedim(with_batch(indices, window.spatial_dims), {1}, {-1}));
  const auto channels = static_cast<size_t>(shape[1]);
  const int64_t inputs = batch.shape().slice(2).product();
  const int64_t outputs = shape.slice(2).product();
  float* sample = floats_of(result);
  for (size_t at = 0; at < batch.numel(); sample += outputs * channels) {
    for (int64_t position = 0; position < inputs; ++position) {
      for (size_t channel = 0; channel < channels; ++channel, ++at) {
        const int64_t target = targets[at];
        TORCHLET_CHECK(target >= 0 && target < outputs, "indices must be from 0 to {} for output shape {}, got {}",
                       outputs - 1, shape, target);
        sample[(target * channels) + channel] = values[at];
      }
    }
  }
  return batched_like(input, result);
}

}  // namespace torchlet::ops
