#include "ops/resample.h"

#include <algorithm>

namespace torchlet::ops {

kernels::ResampledAxis& add_axis(ResampledAxes& axes, int64_t inputs, int64_t outputs) {
  Buffer::check_size(axis_size(outputs) * static_cast<int64_t>(sizeof(kernels::Reach)));
  axes.reserve(kernels::kSpatialAxes);
  kernels::ResampledAxis& axis = axes.emplace_back();
  axis.input = axis_size(inputs);
  axis.reaches.resize(static_cast<size_t>(outputs));
  return axis;
}

Dims resampled_shape(const Tensor& batch, const ResampledAxes& axes) {
  Dims shape = batch.shape().slice(0, 2);
  for (const kernels::ResampledAxis& axis : axes) shape.push_back(axis.reaches.size());
  return shape;
}

Tensor resample(kernels::Blend blend, const Tensor& batch, const ResampledAxes& axes, Order visible) {
  // With fewer channels than lanes, vectors are better laid along the lines.
  constexpr int64_t kLeastChannels = 4;
  Order order = batch.shape()[1] >= kLeastChannels ? stored_order(batch) : Order::kPlanar;
  if (visible == Order::kChannelsLast) order = visible;
  Tensor result = empty_feature_map(resampled_shape(batch, axes), order, visible);
  if (result.numel() == 0) return result;

  const FeatureMap map(batch, order);
  const int64_t pixel_floats = order == Order::kChannelsLast ? batch.shape()[1] : 1;
  if (std::ranges::all_of(axes, &kernels::ResampledAxis::only_picks)) {
    kernels::pick(axes, static_cast<size_t>(batch.shape()[0] * batch.shape()[1] / pixel_floats),
                  static_cast<size_t>(pixel_floats), map.data(), floats_of(result));
    return result;
  }

  // The last axis is the dearest, so it goes when the data is smallest: last if it shrinks, and otherwise first.
  Dims passes;
  const bool grows = result.numel() > batch.numel();
  for (size_t index = 0; index < axes.size(); ++index) {
    if (!axes[index].is_identity()) passes.insert(grows ? 0 : passes.size(), index);
  }

  const float* source = map.data();
  Dims shape = batch.shape();
  Buffer held;
  for (const int64_t index : passes) {
    const kernels::ResampledAxis& axis = axes[static_cast<size_t>(index)];
    shape[index + 2] = axis.reaches.size();
    const int64_t total = shape.product();
    const int64_t inner = shape.slice(index + 3).product() * pixel_floats;
    const bool is_last = index == passes.back();
    Buffer next = is_last ? Buffer() : Buffer::of<float>(total);
    float* destination = is_last ? floats_of(result) : next.data<float>();
    kernels::resample(blend, axis, static_cast<size_t>(total / inner / shape[index + 2]), static_cast<size_t>(inner),
                      source, destination);
    source = destination;
    held = std::move(next);
  }
  return result;
}

}  // namespace torchlet::ops
