#pragma once

#include "kernels/reduce.h"
#include "tensor/tensor.h"

namespace torchlet::ops {

/// Folds the set `dims` of a tensor's dimensions, computing in `dtype`: float32, int64, or for a sum, complex64.
Tensor reduce(kernels::Fold fold, const Tensor& self, uint32_t dims, bool keepdim, DType dtype = DType::kFloat32);

}  // namespace torchlet::ops
