#pragma once

#include <span>

#include "kernels/strided.h"

namespace torchlet::kernels {

enum class Direction : uint8_t { kGather, kScatter };

/// Moves blocks of `shape` between two arrays of one dtype. Block i is at `offsets[i]` elements in `indexed`, and at
/// i × `listed_stride` in `listed`. Gathering writes to `listed`; scattering writes to `indexed`, in order.
void move_blocks(Direction direction, const Dims& shape, const Array& indexed, std::span<const int32_t> offsets,
                 const Array& listed, int64_t listed_stride);

}  // namespace torchlet::kernels
