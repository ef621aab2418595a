// Where a tensor's elements really are.
//
// A convolution leaves its result channels-last, while the tensor's strides stay PyTorch's. Its storage holds the
// channels-last bytes as a `Storage::Source`, so `Tensor::data` reorders them for all views, once, and any op is
// right without knowing this. Ops that read through this header avoid that reordering.
#pragma once

#include "kernels/strided.h"
#include "tensor/tensor.h"

namespace torchlet::ops {

/// A tensor's elements with their true strides, kept alive.
struct Located : kernels::Array {
  Ref<Shared> owner;

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }
};

/// True if the two agree in every dimension that is not of size 1.
bool same_strides(const Dims& shape, const Dims& first, const Dims& second);

Located locate(const Tensor& tensor);
/// With strides for `shape`, to which the tensor is known to broadcast.
Located locate(const Tensor& tensor, const Dims& shape);
/// Call this after locating the inputs: locating one can reorder a storage that it shares with the output.
Located locate_for_writing(const Tensor& tensor);

/// An array that repeats one element over `rank` dimensions.
kernels::Array repeated(void* element, DType dtype, int rank);

/// True if the tensor's storage is in a hidden channels-last order.
bool is_channels_last(const Tensor& tensor);

/// Where the elements are, if they fill a storage that is in the same hidden order as `model`'s; otherwise null.
std::byte* hidden_elements(const Tensor& tensor, const Tensor& model);

/// An uninitialised [batch, channels, ...] tensor that looks row-major and is stored channels-last.
Tensor empty_channels_last(const Dims& shape, DType dtype = DType::kFloat32);
/// An uninitialised row-major tensor, stored channels-last if `model` is. The two have the same rank.
Tensor empty_stored_like(const Tensor& model, const Dims& shape, DType dtype);
/// An uninitialised tensor with the strides that PyTorch gives an elementwise result, and its inputs' hidden order.
Tensor empty_for(TensorList inputs, const Dims& shape, DType dtype);

namespace detail {
/// Points at row-major elements of `dtype`, copying only if the tensor's are not; `owner` keeps them alive.
const std::byte* row_major(const Tensor& tensor, DType dtype, Ref<Shared>& owner);
}  // namespace detail

/// Reads a tensor as a row-major array of `T`, copying or converting only if it must. `None` reads as null.
/// `Dense<float>(movedim(x, {1}, {-1}))` reads `x` channels-last.
template <class T>
class Dense {
 public:
  explicit Dense(const Tensor& tensor)
      : data_(reinterpret_cast<const T*>(detail::row_major(tensor, dtype_of<T>(), owner_))) {}

  const T* data() const { return data_; }
  const T& operator[](int64_t index) const { return data_[index]; }

 private:
  Ref<Shared> owner_;
  const T* data_;
};

}  // namespace torchlet::ops
