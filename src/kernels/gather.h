// Moves elements between scattered places in one array and consecutive places in another.
#pragma once

#include <span>

#include "tensor/dims.h"
#include "tensor/dtype.h"
#include "tensor/pool.h"

namespace torchlet::kernels {

/// A list of distances, in elements.
class Offsets {
 public:
  /// Where each position of `shape` lies, in row-major order.
  Offsets(const Dims& shape, const Dims& strides);

  size_t size() const { return size_; }
  uint32_t* begin() const { return buffer_.data<uint32_t>(); }
  uint32_t* end() const { return begin() + size_; }
  uint32_t operator[](size_t index) const { return begin()[index]; }

 private:
  Buffer buffer_;
  size_t size_ = 1;
};

/// Runs of `run` adjacent elements: one at each sum of an outer, a picked and an inner offset, in that order.
struct Places {
  std::byte* data;
  DType dtype;
  Offsets outer;
  Offsets picked;
  Offsets inner;
  size_t run;
};

/// Single elements, `columns` for each of `rows`. Each is `column_stride` past the one before, and then its own index
/// times `index_stride`. The indices, which are in range, are every `index_step`-th of `indices`.
struct IndexedElements {
  std::byte* data;
  DType dtype;
  Offsets rows;
  size_t columns;
  size_t column_stride;
  size_t index_stride;
  const uint32_t* indices;
  size_t index_step;
};

/// True if every index is from 0 to `size` - 1, and below 2³².
bool are_in_range(std::span<const int64_t> indices, int64_t size);

/// How a scattered element joins the one that is there. The last two pass NaN on, and are not for complex numbers.
enum class Combine : uint8_t { kReplace, kAdd, kMultiply, kMax, kMin };

/// `listed` holds all the runs, one after another.
void gather(const Places& places, std::byte* listed);
void scatter(const Places& places, const std::byte* listed, Combine combine);
void gather(const IndexedElements& elements, std::byte* listed);
void scatter(const IndexedElements& elements, const std::byte* listed, Combine combine);

/// Combines `bytes` of adjacent elements.
void combine_run(Combine combine, DType dtype, std::byte* target, const std::byte* source, size_t bytes);

}  // namespace torchlet::kernels
