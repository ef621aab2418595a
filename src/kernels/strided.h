// Walks strided arrays of any rank and dtype, so that an elementwise op needs only one contiguous loop.
#pragma once

#include <cstddef>
#include <span>

#include "tensor/dims.h"
#include "tensor/dtype.h"

namespace torchlet::kernels {

inline constexpr size_t kMaxInputs = 4;

/// Elements in memory, with one stride (in elements, 0 to broadcast) for each dimension of the shape being walked.
struct Array {
  std::byte* data = nullptr;
  DType dtype = DType::kFloat32;
  Dims strides;
};

/// Computes `count` contiguous elements. It may read 16 bytes past each input, and must write exactly `count`.
using Loop = void (*)(size_t count, const void* const* inputs, void* output, const void* parameters);

/// A loop, with the dtypes that it reads and writes. Arrays of other dtypes are converted a block at a time.
struct Elementwise {
  Loop loop = nullptr;
  DType input_dtype = DType::kFloat32;
  DType output_dtype = DType::kFloat32;
  const void* parameters = nullptr;
  /// The first input is a condition, read as bool.
  bool has_condition = false;
  /// Keeps the loop on the caller's thread.
  bool may_throw = false;

  DType dtype_of_input(size_t index) const { return has_condition && index == 0 ? DType::kBool : input_dtype; }
};

/// Applies `function` at every position of `shape`. The output may be an input, but must not overlap one otherwise.
void map(const Dims& shape, std::span<const Array> inputs, const Array& output, const Elementwise& function);

/// Copies, converting the dtype. The arrays must not overlap.
void copy(const Dims& shape, const Array& source, const Array& destination);

}  // namespace torchlet::kernels
