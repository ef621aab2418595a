#pragma once

#include <cstddef>

namespace torchlet::kernels {

/// A dense array seen as [outer, length, inner]. A kernel works on each of the `outer` × `inner` lines of `length`
/// elements: rows if `inner` is 1, and otherwise columns.
struct Axis {
  size_t outer = 1;
  size_t length = 1;
  size_t inner = 1;

  size_t plane() const { return length * inner; }
  size_t lines() const { return outer * inner; }
  /// Where a line's first element is. The others follow at steps of `inner`.
  size_t start_of(size_t line) const { return (line / inner * plane()) + (line % inner); }
};

}  // namespace torchlet::kernels
