#include "ops/lines.h"

#include <algorithm>

#include "ops/copy.gen.h"

namespace torchlet::ops {
namespace {

uint32_t only(int64_t dim) { return 1U << static_cast<unsigned>(dim); }

}  // namespace

uint32_t reduced_dims(const Tensor& tensor, const Dims& dim) {
  return dim.empty() ? only(tensor.dim()) - 1 : dim_mask(dim, tensor.dim());
}

int64_t reduced_count(const Tensor& tensor, uint32_t dims) {
  Dims sizes;
  for (int dim = 0; dim < tensor.dim(); ++dim) {
    if (has_dim(dims, dim)) sizes.push_back(tensor.shape()[dim]);
  }
  return sizes.product();
}

Tensor drop_dims_unless(bool keepdim, const Tensor& result, uint32_t dims) {
  if (keepdim) return result;
  Dims shape;
  for (int dim = 0; dim < result.dim(); ++dim) {
    if (!has_dim(dims, dim)) shape.push_back(result.shape()[dim]);
  }
  return result.restrided(shape, contiguous_strides(shape), result.offset());
}

DType kernel_dtype(DType dtype) {
  TORCHLET_CHECK(dtype != DType::kInt8 && dtype != DType::kComplex64, "does not support dtype {}", dtype);
  return is_integral(dtype) ? DType::kInt64 : DType::kFloat32;
}

Lines::Lines(const Tensor& tensor, uint32_t dims, DType dtype)
    : shape_(tensor.shape()), dims_(dims), elements_(locate(tensor)) {
  for (int dim = 0; dim < shape_.size(); ++dim) {
    if (shape_[dim] == 1) continue;
    int place = order_.size();
    while (place > 0 && elements_.strides[order_[place - 1]] < elements_.strides[dim]) --place;
    order_.insert(place, dim);
  }

  // From the inside out: the inner dimensions, then one run of `dims`, then all the rest.
  int place = order_.size() - 1;
  const auto size_at = [&](int at) { return static_cast<size_t>(shape_[order_[at]]); };
  const auto is_wanted = [&](int at) { return has_dim(dims, static_cast<int>(order_[at])); };
  for (; place >= 0 && !is_wanted(place); --place) axis_.inner *= size_at(place);
  for (; place >= 0 && is_wanted(place); --place) axis_.length *= size_at(place);
  for (; place >= 0; --place) {
    axis_.outer *= size_at(place);
    dims_ &= ~only(order_[place]);
  }
  if (axis_.lines() == 0) axis_ = {0, axis_.length, 1};

  const Dims dense = strides_in_order(shape_);
  if (tensor.dtype() == dtype && same_strides(shape_, elements_.strides, dense)) return;
  const Ref<Storage> copy = make_ref<Storage>(tensor.numel() * element_size(dtype));
  const Located source = std::exchange(elements_, {{copy->mutable_data(), dtype, dense}, copy});
  kernels::copy(shape_, source, elements_);
}

Lines Lines::along(const Tensor& tensor, int64_t dim) {
  return {tensor, only(wrap_dim(dim, tensor.dim())), kernel_dtype(tensor.dtype())};
}

Dims Lines::strides_in_order(const Dims& shape) const {
  Dims strides = Dims::filled(shape.size(), 1);
  int64_t stride = 1;
  for (int place = order_.size() - 1; place >= 0; --place) {
    strides[order_[place]] = stride;
    stride *= shape[order_[place]];
  }
  return strides;
}

Lines::Output Lines::output(int64_t length, DType dtype) const {
  Dims shape = shape_;
  for (int dim = 0; dim < shape.size(); ++dim) {
    if (has_dim(dims_, dim)) shape[dim] = length;
  }

  const Dims strides = strides_in_order(shape);
  if (std::ranges::is_sorted(order_) || shape.product() == 0 || is_contiguous(shape, strides)) [[likely]] {
    const Tensor tensor = Tensor::empty(shape, dtype);
    return {tensor, tensor.storage().mutable_data()};
  }
  Tensor tensor = empty_channels_last(shape, dtype);
  if (!same_strides(shape, locate(tensor).strides, strides))
    tensor = Tensor::empty(shape, dtype).restrided(shape, strides, 0);
  return {tensor, locate_for_writing(tensor).data};
}

Tensor Lines::Output::finish() const { return contiguous(tensor); }

}  // namespace torchlet::ops
