// PyTorch's memory formats: orders of strides that users ask for by name and can see, unlike those of `ops/layout.h`.
#pragma once

#include <optional>
#include <string_view>

#include "tensor/tensor.h"

namespace torchlet::ops {

/// True if the tensor is dense in that format, or row-major if there is none.
bool has_format(const Tensor& tensor, std::optional<std::string_view> memory_format);

/// The format whose order the strides have, gaps aside: `contiguous_format` unless the channels are innermost.
std::string_view nearest_format(const Tensor& tensor);

/// An uninitialised tensor in `channels_last` or `channels_last_3d`. Throws if the rank is not the format's.
Tensor empty_in_format(const Dims& shape, DType dtype, std::string_view memory_format);

}  // namespace torchlet::ops
