#include "kernels/quantized_product.h"

#include <algorithm>
#include <array>

#include "kernels/parallel.h"
#include "kernels/simd.h"
#include "kernels/widened_product.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

#ifdef __wasm_relaxed_simd__
// Relaxed SIMD defines its dot product only for a second operand of 7 bits. Past that, ARM reads it as signed, x86 with
// VNNI as unsigned, and other x86 saturates, so that XNNPACK has no kernel for it. On ARM, V8's first compiler adds
// pairs in 16 bits and its second does not; the two agree because no weight is -128.
xnnpack::QuantizedGemm find_dot_kernel() {
  using simd::Int4;
  // The compiler must not work the product out for itself.
  const volatile v128_t operand = wasm_u32x4_const(0x80808080, 0xFFFFFFFF, 0xFFFF8080, 0x8080FFFF);
  const Int4 sums = wasm_i32x4_relaxed_dot_i8x16_i7x16_add(wasm_i8x16_splat(-INT8_MAX), operand, Int4{});
  const auto reads_as = [&](int32_t low, int32_t high) {
    return !simd::any_lane(sums != Int4{4 * low, 4 * high, 2 * (low + high), 2 * (low + high)} * -INT8_MAX);
  };
  if (reads_as(INT8_MIN, -1)) return xnnpack::kSignedDotGemm;
  return reads_as(-INT8_MIN, UINT8_MAX) ? xnnpack::kUnsignedDotGemm : nullptr;
}

const xnnpack::QuantizedGemm kDotKernel = find_dot_kernel();
#else
constexpr xnnpack::QuantizedGemm kDotKernel = nullptr;
#endif

void multiply_bytes(const QuantizedProduct& product) {
  using xnnpack::kQuantizedTileRows;
  const auto parameters_of = [&](size_t row) {
    return xnn_qd8_quantization_params{product.quantizations[row].zero_point, product.quantizations[row].step};
  };
  for (size_t row = 0; row < product.rows; row += kQuantizedTileRows) {
    // Given one row, the kernel computes it twice, and reads a quantization for each time.
    const size_t count = std::min(product.rows - row, kQuantizedTileRows);
    const std::array parameters = {parameters_of(row), parameters_of(row + count - 1)};
    kDotKernel(count, product.columns, product.matrix.padded_depth(),
               reinterpret_cast<const int8_t*>(product.values + (row * product.row_bytes)), product.row_bytes,
               product.matrix.panel(product.first_column), product.output + (row * product.output_stride),
               product.output_stride * sizeof(float), QuantizedMatrix::kVectorBytes, &xnnpack::kNoClamping,
               parameters.data());
  }
}

}  // namespace

QuantizedRows::QuantizedRows(size_t rows, size_t depth, const float* input, size_t stride)
    : row_bytes_(quantized_row_bytes(depth) * (kDotKernel != nullptr ? sizeof(int8_t) : sizeof(int16_t))),
      values_(int64_t{rows} * row_bytes_),
      quantizations_(Buffer::of<Quantization>(rows)),
      scratch_(kDotKernel != nullptr ? 0 : int64_t{thread_count()} * widened_panel_bytes(rows, depth)) {
  constexpr uint64_t kElementCost = 8;
  parallel_for(rows, depth * kElementCost, [=, this](size_t begin, size_t end, size_t /*thread*/) {
    for (size_t row = begin; row < end; ++row) {
      int8_t* bytes = values_.data<int8_t>() + (row * row_bytes_);
      quantizations_.data<Quantization>()[row] = quantize_input(input + (row * stride), depth, bytes);
      if (kDotKernel == nullptr) widen(bytes, quantized_row_bytes(depth));
    }
  });
}

size_t QuantizedRows::tile_rows() {
  constexpr size_t kRowsForOneWidening = 128;
  return kDotKernel != nullptr ? xnnpack::kTileRows : kRowsForOneWidening;
}

void QuantizedRows::multiply(size_t first_row, size_t rows, const PackedMatrix& matrix, float* output,
                             size_t output_stride, size_t thread) const {
  const QuantizedProduct product{.rows = rows,
                                 .values = values_.data() + (first_row * row_bytes_),
                                 .row_bytes = row_bytes_,
                                 .quantizations = quantizations_.data<Quantization>() + first_row,
                                 .matrix = *matrix.quantized(),
                                 .first_column = matrix.first_column(),
                                 .columns = matrix.columns(),
                                 .output = output,
                                 .output_stride = output_stride};
  if (kDotKernel != nullptr) {
    multiply_bytes(product);
  } else {
    multiply_widened(product, scratch_.data() + (thread * (scratch_.size() / thread_count())));
  }

  for (size_t row = 0; row < rows; ++row, output += output_stride) {
    const float gain = product.quantizations[row].gain;
    if (gain == 1) continue;
#pragma clang loop vectorize(disable)
    for (size_t column = 0; column < product.columns; ++column) output[column] *= gain;
  }
}

}  // namespace torchlet::kernels
