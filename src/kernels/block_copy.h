#pragma once

#include <cstddef>

#include "tensor/dtype.h"

namespace torchlet::kernels {

/// A two-dimensional window on an array. Steps are in bytes.
struct Block {
  std::byte* data;
  DType dtype;
  size_t row_step;
  size_t column_step;
};

/// Copies `rows` × `columns` elements, converting the dtype.
void copy_block(size_t rows, size_t columns, const Block& source, const Block& destination);

}  // namespace torchlet::kernels
