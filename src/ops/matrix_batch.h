// Reads a tensor as a list of matrices, without copying those that are broadcast.
#pragma once

#include "kernels/gather.h"
#include "ops/layout.h"

namespace torchlet::ops {

/// All the dimensions but the last two.
Dims batch_shape(const Tensor& tensor);
Dims matrix_shape(const Dims& batch, int64_t rows, int64_t columns);

/// One matrix for each position of a batch. Strides are in elements; that of a single column is 1.
class MatrixBatch {
 public:
  /// The tensor's own batch dimensions broadcast to `batch`, except that the last may be any divisor of the size
  /// there: consecutive positions then share a matrix.
  MatrixBatch(const Tensor& tensor, const Dims& batch);
  /// The same, of a copy if the tensor's column stride is not 1.
  static MatrixBatch with_dense_rows(const Tensor& tensor, const Dims& batch);

  size_t count() const { return offsets_.size(); }
  std::byte* bytes_at(size_t position) const {
    return located_.data + (offsets_[position] * element_size(located_.dtype));
  }
  float* at(size_t position) const { return located_.as<float>() + offsets_[position]; }

  size_t rows;
  size_t columns;
  size_t row_stride;
  size_t column_stride;

 private:
  Located located_;
  kernels::Offsets offsets_;
};

}  // namespace torchlet::ops
