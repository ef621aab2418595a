#pragma once

#include <cstddef>

#include "tensor/dtype.h"

namespace torchlet::kernels {

/// The engine runs `memcpy` as a call into itself, which costs more than a loop over fewer bytes than this.
inline constexpr size_t kLeastMemcpyBytes = 256;

/// A two-dimensional window on an array. Steps are in bytes, and one that goes backwards has wrapped around.
struct Block {
  std::byte* data;
  DType dtype;
  size_t row_step;
  size_t column_step;

  std::byte* at(size_t row, size_t column) const {
    return data + static_cast<ptrdiff_t>((row * row_step) + (column * column_step));
  }
};

/// Copies `rows` × `columns` elements, converting the dtype.
void copy_block(size_t rows, size_t columns, const Block& source, const Block& destination);

/// Turns dense [rows, columns] floats into [columns, rows].
void transpose(size_t rows, size_t columns, const float* input, float* output);

}  // namespace torchlet::kernels
