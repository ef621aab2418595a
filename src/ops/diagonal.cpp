// Diagonals and triangles of matrices.
#include <algorithm>

#include "kernels/block_copy.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/diagonal.gen.h"

namespace torchlet::ops {
namespace {

enum class Triangle : uint8_t { kLower, kUpper };

// Further than any size, and safe to negate and add to.
int64_t bounded(int64_t offset) {
  constexpr int64_t kFar = int64_t{1} << 60;
  return std::clamp(offset, -kFar, kFar);
}

Tensor keep_triangle(const Tensor& self, Triangle kept, int64_t diagonal) {
  TORCHLET_CHECK(self.dim() >= 2, "input must have at least two dimensions, got shape {}", self.shape());
  Tensor result = clone(self, "contiguous_format");
  if (result.numel() == 0) return result;

  const int64_t rows = self.size(-2);
  const int64_t columns = self.size(-1);
  const size_t size = element_size(self.dtype());
  const auto matrix_bytes = static_cast<size_t>(rows * columns) * size;
  auto* data = result.mutable_data<std::byte>();
  int64_t zero = 0;
  const auto clear_in_every_matrix = [&](int64_t begin, int64_t end) {
    kernels::copy_block(result.nbytes() / matrix_bytes, static_cast<size_t>(end - begin),
                        {reinterpret_cast<std::byte*>(&zero), self.dtype(), 0, 0},
                        {data + (begin * size), self.dtype(), matrix_bytes, size});
  };

  // Rows before the first that the boundary crosses lie wholly above it, and those after the last wholly below.
  const bool is_lower = kept == Triangle::kLower;
  const int64_t shift = bounded(diagonal) + (is_lower ? 1 : 0);
  const int64_t first = std::clamp<int64_t>(-shift, 0, rows);
  const int64_t last = std::clamp<int64_t>(columns - shift, 0, rows);
  clear_in_every_matrix(is_lower ? 0 : last * columns, (is_lower ? first : rows) * columns);
  for (int64_t row = first; row < last; ++row) {
    const int64_t start = row * columns;
    clear_in_every_matrix(start + (is_lower ? row + shift : 0), start + (is_lower ? columns : row + shift));
  }
  return result;
}

}  // namespace

/// A view of the diagonal of two dimensions, as a new last one. A positive `offset` is above the main diagonal.
TORCHLET_OP("diagonal(Tensor(a) self, int offset=0, int dim1=0, int dim2=1) -> Tensor(a)", torch, method)
TORCHLET_OP("linalg_diagonal(Tensor(a) A:self, int offset=0, int dim1=-2, int dim2=-1) -> Tensor(a)", aten)
Tensor diagonal(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  dim_mask({dim1, dim2}, self.dim());
  const int down = wrap_dim(dim1, self.dim());
  const int across = wrap_dim(dim2, self.dim());
  const int64_t first_row = std::max<int64_t>(-bounded(offset), 0);
  const int64_t first_column = std::max<int64_t>(bounded(offset), 0);

  Dims shape = self.shape();
  Dims strides = self.strides();
  const int64_t length = std::max<int64_t>(std::min(shape[down] - first_row, shape[across] - first_column), 0);
  const int64_t start = length == 0 ? 0 : (first_row * strides[down]) + (first_column * strides[across]);
  const int64_t stride = strides[down] + strides[across];
  for (const int axis : {std::max(down, across), std::min(down, across)}) {
    shape.erase(axis);
    strides.erase(axis);
  }
  shape.push_back(length);
  strides.push_back(stride);
  return self.restrided(shape, strides, self.offset() + start);
}

/// Matrices, in dimensions `dim1` and `dim2`, that are zero but for this tensor's last dimension on a diagonal.
TORCHLET_OP("diag_embed(Tensor self, int offset=0, int dim1=-2, int dim2=-1) -> Tensor", torch, method)
Tensor diag_embed(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  const int64_t side = self.size(-1) + std::abs(bounded(offset));
  const uint32_t sides = dim_mask({dim1, dim2}, self.dim() + 1);
  Dims shape = self.shape().slice(0, self.dim() - 1);
  for (int axis = 0; axis <= self.dim(); ++axis) {
    if (has_dim(sides, axis)) shape.insert(axis, side);
  }
  Tensor result = zeros(shape, self.dtype());
  copy_(ops::diagonal(result, offset, dim1, dim2), self);
  return result;
}

/// The matrix with a vector on a diagonal, or a copy of that diagonal of a matrix.
TORCHLET_OP("diag(Tensor self, int diagonal=0) -> Tensor", torch, method)
Tensor diag(const Tensor& self, int64_t diagonal) {
  TORCHLET_CHECK(self.dim() == 1 || self.dim() == 2, "input must be a vector or a matrix, got shape {}", self.shape());
  return self.dim() == 1 ? diag_embed(self, diagonal) : clone(ops::diagonal(self, diagonal));
}

/// Zeroes what is above a diagonal of each matrix.
TORCHLET_OP("tril(Tensor self, SymInt diagonal=0) -> Tensor", torch, method, method_)
Tensor tril(const Tensor& self, int64_t diagonal) { return keep_triangle(self, Triangle::kLower, diagonal); }

/// Zeroes what is below a diagonal of each matrix.
TORCHLET_OP("triu(Tensor self, SymInt diagonal=0) -> Tensor", torch, method, method_)
Tensor triu(const Tensor& self, int64_t diagonal) { return keep_triangle(self, Triangle::kUpper, diagonal); }

}  // namespace torchlet::ops
