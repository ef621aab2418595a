// Folds each line of an array into one value. Outputs are [outer, inner].
#pragma once

#include <cstdint>

#include "kernels/axis.h"

namespace torchlet::kernels {

/// `kLargest` and `kSmallest` give NaN if there is one. `kSumOfSquares` is for floats only.
enum class Fold : uint8_t { kSum, kSumOfSquares, kProduct, kLargest, kSmallest };

/// The fold that combines the results of `fold` over parts of a line.
constexpr Fold fold_of_parts(Fold fold) { return fold == Fold::kSumOfSquares ? Fold::kSum : fold; }

/// Folds long lines in parts, so that rounding errors do not grow with the length.
void reduce(Fold fold, const Axis& axis, const float* input, float* output);
/// True if that may need the pool, which only the main thread can use.
bool reduce_allocates(const Axis& axis);
/// Sums and products wrap.
void reduce(Fold fold, const Axis& axis, const int64_t* input, int64_t* output);

/// Where each line first has its own item of `values`, which is in it. For floats, any NaN matches.
void find_first(const Axis& axis, const float* input, const float* values, int64_t* indices);
void find_first(const Axis& axis, const int64_t* input, const int64_t* values, int64_t* indices);

}  // namespace torchlet::kernels
