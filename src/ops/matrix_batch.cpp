#include "ops/matrix_batch.h"

#include "ops/copy.gen.h"

namespace torchlet::ops {
namespace {

kernels::Offsets find_matrices(const Tensor& tensor, const Located& located, const Dims& batch) {
  const int own = tensor.dim() - 2;
  Dims strides = Dims::filled(batch.size() - own, 0);
  for (int dim = 0; dim < own; ++dim) strides.push_back(tensor.shape()[dim] == 1 ? 0 : located.strides[dim]);

  Dims shape = batch;
  if (own > 0 && tensor.shape()[own - 1] != batch.back()) {
    shape.back() = tensor.shape()[own - 1];
    shape.push_back(batch.back() / shape.back());
    strides.push_back(0);
  }
  return {shape, strides};
}

}  // namespace

Dims batch_shape(const Tensor& tensor) { return tensor.shape().slice(0, tensor.dim() - 2); }

Dims matrix_shape(const Dims& batch, int64_t rows, int64_t columns) {
  Dims shape = batch;
  shape.push_back(rows);
  shape.push_back(columns);
  return shape;
}

MatrixBatch::MatrixBatch(const Tensor& tensor, const Dims& batch)
    : rows(static_cast<size_t>(tensor.size(-2))),
      columns(static_cast<size_t>(tensor.size(-1))),
      located_(locate(tensor)),
      offsets_(find_matrices(tensor, located_, batch)) {
  // An expanded tensor can be longer than any that memory holds, and than these sizes can count.
  Buffer::check_size(std::max(tensor.size(-2), tensor.size(-1)));
  row_stride = static_cast<size_t>(located_.strides[tensor.dim() - 2]);
  column_stride = columns <= 1 ? 1 : static_cast<size_t>(located_.strides.back());
}

MatrixBatch MatrixBatch::with_dense_rows(const Tensor& tensor, const Dims& batch) {
  MatrixBatch matrices(tensor, batch);
  if (matrices.column_stride == 1) return matrices;
  return {copy_(Tensor::empty(tensor.shape(), tensor.dtype()), tensor), batch};
}

}  // namespace torchlet::ops
