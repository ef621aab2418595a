// Cutting a count of things into parts of one size.
#pragma once

#include <cstddef>

namespace torchlet::kernels {

/// How many parts it takes to hold `count`.
constexpr size_t divide_up(size_t count, size_t part) { return (count + part - 1) / part; }

/// `count`, padded to whole parts.
constexpr size_t round_up(size_t count, size_t part) { return divide_up(count, part) * part; }

}  // namespace torchlet::kernels
