#include "kernels/quantized_product.h"

#include <algorithm>
#include <array>

#include "kernels/parallel.h"
#include "kernels/simd.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::Int4;
using simd::kLanes;

constexpr size_t kPanelColumns = QuantizedMatrix::kPanelColumns;
constexpr size_t kGroupDepth = QuantizedMatrix::kGroupDepth;
constexpr size_t kVectorBytes = QuantizedMatrix::kVectorBytes;

#ifdef __wasm_relaxed_simd__
// Relaxed SIMD defines its dot product only for a second operand of 7 bits. Past that, ARM reads it as signed, x86 with
// VNNI as unsigned, and the rest saturate or wrap their 16-bit pairs, so that XNNPACK has no kernel for them.
xnnpack::QuantizedGemm find_dot_kernel() {
  // The compiler must not work the product out for itself.
  const volatile v128_t operand = wasm_u32x4_const(0x80808080, 0xFFFFFFFF, 0xFFFF8080, 0x8080FFFF);
  const Int4 sums = wasm_i32x4_relaxed_dot_i8x16_i7x16_add(wasm_i8x16_splat(INT8_MIN), operand, Int4{});
  const auto reads_as = [&](int32_t low, int32_t high) {
    return !simd::any_lane(sums != Int4{4 * low, 4 * high, 2 * (low + high), 2 * (low + high)} * INT8_MIN);
  };
  if (reads_as(INT8_MIN, -1)) return xnnpack::kSignedDotGemm;
  return reads_as(-INT8_MIN, UINT8_MAX) ? xnnpack::kUnsignedDotGemm : nullptr;
}

const xnnpack::QuantizedGemm kDotKernel = find_dot_kernel();
#else
constexpr xnnpack::QuantizedGemm kDotKernel = nullptr;
#endif

// In place, from the end.
void widen(int8_t* bytes, size_t count) {
  for (size_t at = count; at > 0;) {
    at -= kGroupDepth;
    wasm_v128_store(bytes + (2 * at), wasm_i16x8_load8x8(bytes + at));
  }
}

// The sums of `kRows` rows of int16 with 8 / `kRows` of a panel's columns, row by row. XNNPACK's kernel without a dot
// product of bytes widens and shuffles both sides at every step, and is a third slower.
template <size_t kRows>
[[gnu::noinline]] void sum_widened(size_t depth, const std::byte* rows, size_t row_bytes, const std::byte* weights,
                                   int32_t* sums) {
  constexpr size_t kColumns = kPanelColumns / kRows;
  std::array<Int4, kPanelColumns> parts{};
#pragma nounroll
  for (const std::byte* end = rows + (depth * sizeof(int16_t)); rows != end;
       rows += sizeof(Int4), weights += kGroupDepth * kPanelColumns) {
#pragma unroll
    for (size_t at = 0; at < parts.size(); ++at) {
      parts[at] += wasm_i32x4_dot_i16x8(wasm_v128_load(rows + (at / kColumns * row_bytes)),
                                        wasm_i16x8_load8x8(weights + (at % kColumns * kGroupDepth)));
    }
  }

  const auto add_pairs = [](Int4 a, Int4 b) {
    return __builtin_shufflevector(a, b, 0, 2, 4, 6) + __builtin_shufflevector(a, b, 1, 3, 5, 7);
  };
#pragma unroll
  for (size_t at = 0; at < parts.size(); at += kLanes) {
    const Int4 totals = add_pairs(add_pairs(parts[at], parts[at + 1]), add_pairs(parts[at + 2], parts[at + 3]));
    if constexpr (kRows == 1) {
      wasm_v128_store(sums + at, totals);
    } else {
      wasm_v128_store64_lane(sums + (at / kColumns * kPanelColumns), totals, 0);
      wasm_v128_store64_lane(sums + (((at / kColumns) + 1) * kPanelColumns), totals, 1);
    }
  }
}

// Turns a row's sums with one panel into floats, in the same steps as XNNPACK's kernels.
void scale_sums(const int32_t* sums, Quantization quantization, const std::byte* panel, const std::byte* scales,
                size_t columns, float* output) {
  for (size_t at = 0; at < std::min(columns, kPanelColumns); at += kLanes) {
    const Int4 offsets = wasm_v128_load(panel + (at * sizeof(int32_t))) * quantization.zero_point;
    const Float4 whole = wasm_f32x4_convert_i32x4(wasm_i32x4_add(wasm_v128_load(sums + at), offsets));
    simd::store(output + at, whole * quantization.step * simd::load(reinterpret_cast<const float*>(scales) + at),
                columns - at);
  }
}

}  // namespace

QuantizedRows::QuantizedRows(size_t rows, size_t depth, const float* input, size_t stride)
    : row_bytes_(quantized_row_bytes(depth) * (kDotKernel != nullptr ? sizeof(int8_t) : sizeof(int16_t))),
      values_(int64_t{rows} * row_bytes_),
      quantizations_(Buffer::of<Quantization>(rows)) {
  constexpr uint64_t kElementCost = 8;
  parallel_for(rows, depth * kElementCost, [=, this](size_t begin, size_t end, size_t /*thread*/) {
    for (size_t row = begin; row < end; ++row) {
      int8_t* bytes = values_.data<int8_t>() + (row * row_bytes_);
      quantizations_.data<Quantization>()[row] = quantize_input(input + (row * stride), depth, bytes);
      if (kDotKernel == nullptr) widen(bytes, quantized_row_bytes(depth));
    }
  });
}

void QuantizedRows::multiply(size_t first_row, size_t rows, const QuantizedMatrix& matrix, size_t first_column,
                             size_t columns, float* output, size_t output_stride) const {
  const size_t depth = matrix.padded_depth();
  for (size_t row = first_row, count = 0; row < first_row + rows; row += count, output += count * output_stride) {
    const size_t left = first_row + rows - row;
    const std::byte* values = values_.data() + (row * row_bytes_);
    const Quantization* quantizations = quantizations_.data<Quantization>() + row;
    const std::byte* panel = matrix.panel(first_column);
    if (kDotKernel != nullptr) {
      count = std::min(left, xnnpack::kQuantizedTileRows);
      // Given one row, the kernel computes it twice, and reads a quantization for each time.
      const auto parameters_of = [=](size_t own) {
        return xnn_qd8_quantization_params{quantizations[own].zero_point, quantizations[own].step};
      };
      const std::array<xnn_qd8_quantization_params, xnnpack::kQuantizedTileRows> parameters = {
          parameters_of(0), parameters_of(count - 1)};
      kDotKernel(count, columns, depth, reinterpret_cast<const int8_t*>(values), row_bytes_, panel, output,
                 output_stride * sizeof(float), kVectorBytes, &xnnpack::kNoClamping, parameters.data());
      continue;
    }

    constexpr size_t kTileRows = 4;
    count = left >= kTileRows ? kTileRows : 1;
    for (size_t column = 0; column < columns; column += kPanelColumns, panel += matrix.panel_bytes()) {
      std::array<int32_t, kTileRows * kPanelColumns> sums;
      const std::byte* weights = panel + kVectorBytes;
      for (size_t lane = 0; lane < kPanelColumns; lane += kPanelColumns / count) {
        (count == 1 ? sum_widened<1> : sum_widened<kTileRows>)(depth, values, row_bytes_,
                                                               weights + (lane * kGroupDepth), &sums[lane]);
      }
      for (size_t own = 0; own < count; ++own) {
        scale_sums(&sums[own * kPanelColumns], quantizations[own], panel, weights + (depth * kPanelColumns),
                   columns - column, output + (own * output_stride) + column);
      }
    }
  }
}

}  // namespace torchlet::kernels
