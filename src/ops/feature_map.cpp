#include "ops/feature_map.h"

#include <algorithm>

#include "ops/view.gen.h"

namespace torchlet::ops {

Dims strides_in(Order order, const Dims& shape) {
  if (order == Order::kPlanar) return contiguous_strides(shape);
  Dims strides = shape;
  uint64_t stride = shape[1];
  for (int dim = shape.size() - 1; dim >= 2; stride *= shape[dim--]) strides[dim] = static_cast<int64_t>(stride);
  strides[1] = 1;
  strides[0] = static_cast<int64_t>(stride);
  return strides;
}

Order suggested_order(const Tensor& tensor) {
  if ((tensor.dim() != kImageRank && tensor.dim() != kImageRank + 1) || tensor.numel() == 0) return Order::kPlanar;

  // From the channels outwards, each stride must clear the dimension before it. Ambiguous strides count as planar.
  const Dims& strides = tensor.strides();
  int64_t cleared = strides[1] * tensor.shape()[1];
  for (int dim = tensor.dim() - 1; dim >= 2; --dim) {
    if (strides[dim] < cleared) return Order::kPlanar;
    cleared = strides[dim] * tensor.shape()[dim];
  }
  return strides[1] != 0 && strides[0] >= cleared && cleared != strides[1] ? Order::kChannelsLast : Order::kPlanar;
}

Order stored_order(const Tensor& tensor) {
  if (suggested_order(tensor) == Order::kChannelsLast) return Order::kChannelsLast;
  const int64_t channel_stride = is_channels_last(tensor) ? locate(tensor).strides[1] : tensor.strides()[1];
  return channel_stride == 1 && tensor.shape()[1] > 1 ? Order::kChannelsLast : Order::kPlanar;
}

Tensor empty_feature_map(const Dims& shape, Order stored, Order visible, DType dtype) {
  if (visible == Order::kChannelsLast)
    return Tensor::empty(shape, dtype).restrided(shape, strides_in(visible, shape), 0);
  return stored == Order::kChannelsLast ? empty_channels_last(shape, dtype) : Tensor::empty(shape, dtype);
}

FeatureMap::FeatureMap(const Tensor& tensor, Order order) : order_(order) {
  Located source = locate(tensor);
  const Dims& shape = tensor.shape();
  const Dims strides = strides_in(order, shape);

  if (tensor.dtype() == DType::kFloat32 && same_strides(shape, source.strides, strides)) {
    data_ = source.as<float>();
    owner_ = std::move(source.owner);
    return;
  }
  copy_ = Buffer::of<float>(tensor.numel());
  kernels::copy(shape, source, {copy_.data(), DType::kFloat32, strides});
  data_ = copy_.data<float>();
}

float* floats_of(const Tensor& result) { return locate(result).as<float>(); }

Tensor with_batch(const Tensor& input, int spatial_dims) {
  const int rank = spatial_dims + 2;
  TORCHLET_CHECK(input.dim() == rank || input.dim() == rank - 1,
                 "input must have {} dimensions, or {} without a batch, got shape {}", rank, rank - 1, input.shape());
  return input.dim() == rank ? input : unsqueeze(input, 0);
}

Tensor batched_like(const Tensor& input, Tensor result) {
  return input.dim() == result.dim() ? std::move(result) : select(result, 0, 0);
}

void check_per_axis(const Dims& values, int spatial_dims, int64_t least, const char* name) {
  TORCHLET_CHECK((values.size() == 1 || values.size() == spatial_dims) &&
                     std::ranges::all_of(values, [=](int64_t value) { return value >= least && value <= INT32_MAX; }),
                 "{} must be at least {} and below 2³¹, given once or for each of {} dimensions, got {}", name, least,
                 spatial_dims, values);
}

void fit_windows(kernels::WindowAxis& axis, int64_t padding, const Dims& input_shape) {
  const int32_t padded = axis_size(axis.input + padding);
  const int64_t extent = (int64_t{axis.kernel - 1} * axis.dilation) + 1;
  TORCHLET_CHECK(padded >= extent,
                 "the padded input must be at least as large as the kernel, got {} against {} for input shape {}",
                 padded, extent, input_shape);
  axis.output = ((padded - static_cast<int32_t>(extent)) / axis.stride) + 1;
}

int32_t axis_size(int64_t size) {
  if (size > INT32_MAX) fail<ErrorKind::kRange>("a size with its padding must be at most {}, got {}", INT32_MAX, size);
  return static_cast<int32_t>(size);
}

}  // namespace torchlet::ops
