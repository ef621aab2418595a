// Weights are packed at first use and cached on their storage, until it or the bias changes or it is freed.
#pragma once

#include "kernels/packed_matrix.h"
#include "tensor/tensor.h"

namespace torchlet::ops {

struct PackedWeights : Storage::Derived {
  Vector<kernels::PackedMatrix> groups;

  const kernels::PackedMatrix& matrix() const { return groups[0]; }
};

/// Puts a weight that is stored in another order into the one that `packed_weights` takes.
using Arrangement = Tensor (*)(const Tensor& weight, int64_t groups);

/// Packs a float32 `weight` [outputs, inputs, kernel...] and `bias` [outputs] or `None`, whose shapes the caller has
/// checked. Each of `groups` matrices has its share of the outputs as columns, and [kernel..., inputs] as depth.
/// A quantized matrix stays int8.
Ref<PackedWeights> packed_weights(const Tensor& weight, const Tensor& bias, int64_t groups = 1,
                                  Arrangement arrange = nullptr);

}  // namespace torchlet::ops
