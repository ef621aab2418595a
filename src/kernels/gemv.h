#pragma once

#include "kernels/packed_matrix.h"

namespace torchlet::kernels {

/// The most rows that `gemv` takes.
inline constexpr size_t kGemvRows = 3;

/// The steps of depth to multiply, for a caller who knows that the rest of its input is zero.
struct DepthRange {
  size_t begin;
  size_t end;
};

/// Makes `gemv` use half as many accumulators, for an engine that would spill them to memory.
void spare_registers();

/// `gemm` for one to three rows, where XNNPACK's kernels have too few accumulators to hide a multiply-add's latency.
void gemv(size_t rows, const float* input, size_t input_stride, const PackedMatrix& matrix, DepthRange range,
          float* output, size_t output_stride);

}  // namespace torchlet::kernels
