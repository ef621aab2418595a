#pragma once

#include "kernels/strided.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

namespace torchlet::ops {

enum class PaddingMode : uint8_t { kConstant, kReflect, kReplicate, kCircular };

/// Reads `constant` (or `zeros`), `reflect`, `replicate` or `circular`.
PaddingMode padding_mode(std::string_view name);

/// Checks `pad`, which is in `nn.functional.pad`'s order, and gives the padded shape.
Dims padded_shape(const Dims& shape, const Dims& pad, PaddingMode mode);

/// Writes the padded `input` to an array of `shape`, which `padded_shape` gave, in any layout.
void pad_into(const Tensor& input, const Dims& pad, PaddingMode mode, Scalar value, const Dims& shape,
              const kernels::Array& destination);

}  // namespace torchlet::ops
