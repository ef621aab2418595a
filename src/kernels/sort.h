#pragma once

#include <cstdint>

#include "kernels/axis.h"

namespace torchlet::kernels {

/// True if lines of floats are sorted four at a time, in which case columns are as quick as rows.
bool sorts_side_by_side(const Axis& axis, size_t count);

/// Writes the first `count` elements of each line in sorted order, and where they were, as [outer, count, inner].
/// Equal elements keep their order, and NaN is above everything. `T` is float or int64_t.
template <class T>
void sort_lines(const Axis& axis, size_t count, bool descending, const T* input, T* values, int64_t* indices);

}  // namespace torchlet::kernels
