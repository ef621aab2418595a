#pragma once

#include <cstdint>

#include "kernels/axis.h"

namespace torchlet::kernels {

/// Lines up to this long are sorted by comparing every pair, four at a time. Longer ones go faster as rows.
inline constexpr size_t kLongestRanked = 64;

/// Writes the first `count` elements of each line in sorted order, and where they were, as [outer, count, inner].
/// Equal elements keep their order, and NaN is above everything. `T` is float or int64_t.
template <class T>
void sort_lines(const Axis& axis, size_t count, bool descending, const T* input, T* values, int64_t* indices);

}  // namespace torchlet::kernels
