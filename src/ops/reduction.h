#pragma once

#include "kernels/reduce.h"
#include "tensor/tensor.h"

namespace torchlet::ops {

/// Folds the set `dims` of a tensor's dimensions, computing in `dtype`: float32, int64, or for a sum, complex64.
Tensor reduce(kernels::Fold fold, const Tensor& self, uint32_t dims, bool keepdim, DType dtype = DType::kFloat32);

/// Floats compare four at a time, so integers are first compared as floats. True if that gave the right answer, given
/// the elements of `self` that it chose.
bool floats_sufficed(const Tensor& self, const Tensor& chosen);

}  // namespace torchlet::ops
