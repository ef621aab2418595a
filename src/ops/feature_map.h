// Reads and makes [batch, channels, positions...] tensors, for the ops that treat those dimensions differently.
#pragma once

#include "kernels/window.h"
#include "ops/layout.h"

namespace torchlet::ops {

/// [batch, channels, height, width].
inline constexpr int kImageRank = 4;

/// The order of a dense array: [batch, channels, positions], or [batch, positions, channels].
enum class Order : uint8_t { kPlanar, kChannelsLast };

/// The strides of a [batch, channels, ...] array in that order.
Dims strides_in(Order order, const Dims& shape);

/// The order that the tensor's own strides suggest, which most of PyTorch's ops give to their results.
Order suggested_order(const Tensor& tensor);
/// The order that is the cheaper to read the tensor in, and to store a result of the suggested order in.
Order stored_order(const Tensor& tensor);

/// An uninitialised tensor whose strides are in the `visible` order, and whose elements are channels-last if either
/// order is.
Tensor empty_feature_map(const Dims& shape, Order stored, Order visible, DType dtype = DType::kFloat32);

/// Reads a tensor as dense floats, copying only if it must.
class FeatureMap {
 public:
  FeatureMap(const Tensor& tensor, Order order);
  explicit FeatureMap(const Tensor& tensor) : FeatureMap(tensor, stored_order(tensor)) {}

  const float* data() const { return data_; }
  Order order() const { return order_; }

 private:
  Order order_;
  const float* data_;
  Ref<Shared> owner_;
  Buffer copy_;
};

/// Where to write the elements of a new float32 tensor.
float* floats_of(const Tensor& result);

/// `input` with a batch dimension. Throws unless it has `spatial_dims` after its channels.
Tensor with_batch(const Tensor& input, int spatial_dims);
/// `result` without its batch dimension, if `input` has none.
Tensor batched_like(const Tensor& input, Tensor result);

/// Checks a setting that is given once or for each axis.
void check_per_axis(const Dims& values, int spatial_dims, int64_t least, const char* name);
inline int32_t for_axis(const Dims& values, int axis) {
  return static_cast<int32_t>(values[values.size() == 1 ? 0 : axis]);
}

/// Sets `axis.output` to the number of windows that fit when `padding` elements are added in all. Throws if none does.
void fit_windows(kernels::WindowAxis& axis, int64_t padding, const Dims& input_shape);
/// `size` as the length of an axis. Throws if it is too large.
int32_t axis_size(int64_t size);

}  // namespace torchlet::ops
