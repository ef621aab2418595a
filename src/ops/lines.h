// How ops that work along dimensions read a tensor: in the order that it has in memory, so with no transposing.
#pragma once

#include "kernels/axis.h"
#include "ops/layout.h"

namespace torchlet::ops {

/// The set of dimensions that a reduction's `dim` names: all of them if it is empty.
uint32_t reduced_dims(const Tensor& tensor, const Dims& dim);
/// How many elements each result of that reduction comes from.
int64_t reduced_count(const Tensor& tensor, uint32_t dims);
/// A row-major result that has size 1 in `dims`, with or without those dimensions.
Tensor drop_dims_unless(bool keepdim, const Tensor& result, uint32_t dims);

/// The dtype in which kernels read `dtype`: int64 or float32. Throws for int8 and complex64.
DType kernel_dtype(DType dtype);

/// A tensor's elements as the lines of a `kernels::Axis`. They are copied only to convert them or to close gaps.
class Lines {
 public:
  /// The lines run along `dims`, or if those are not neighbours in memory, along the innermost that are.
  Lines(const Tensor& tensor, uint32_t dims, DType dtype);
  /// Along one dimension, which may count from the end, and as `kernel_dtype`.
  static Lines along(const Tensor& tensor, int64_t dim);

  const kernels::Axis& axis() const { return axis_; }
  DType dtype() const { return elements_.dtype; }
  /// Those of `dims` that the lines run along.
  uint32_t dims() const { return dims_; }
  template <class T>
  const T* data() const {
    return elements_.as<T>();
  }

  /// An uninitialised tensor, and where a kernel writes it.
  struct Output {
    Tensor tensor;
    std::byte* data;

    template <class T>
    T* as() const {
      return reinterpret_cast<T*>(data);
    }
    /// The tensor with PyTorch's row-major strides.
    Tensor finish() const;
  };

  /// Room for [outer, length, inner] results. Lines along several dimensions give a length of 1.
  Output output(int64_t length, DType dtype) const;

 private:
  Dims strides_in_order(const Dims& shape) const;

  Dims shape_;
  /// The dimensions that are not of size 1, from the outermost in memory.
  Dims order_;
  uint32_t dims_;
  kernels::Axis axis_;
  Located elements_;
};

}  // namespace torchlet::ops
