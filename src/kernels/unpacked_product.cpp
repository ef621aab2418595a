#include "kernels/unpacked_product.h"

#include <algorithm>
#include <array>

#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;

// The right side's columns are dense: four dot products side by side, of which the first `count` are wanted.
[[gnu::noinline]] void dot_columns(size_t depth, const float* input, const float* first, size_t stride, size_t count,
                                   float* output) {
  std::array<const float*, kLanes> columns;
#pragma unroll
  for (size_t lane = 0; lane < kLanes; ++lane) columns[lane] = first + (std::min(lane, count - 1) * stride);

  // V8 loads all that a step needs before it multiplies, so a wider step would only spill registers.
  std::array<Float4, kLanes> sums{};
  size_t at = 0;
  for (; at + kLanes <= depth; at += kLanes) {
#pragma unroll
    for (size_t lane = 0; lane < kLanes; ++lane)
      sums[lane] = simd::multiply_add(load(input + at), load(columns[lane] + at), sums[lane]);
  }
  if (at < depth) {
#pragma unroll
    for (size_t lane = 0; lane < kLanes; ++lane)
      sums[lane] += simd::first_lanes(load(input + at) * load(columns[lane] + at), depth - at, 0);
  }

  simd::store(output, simd::sum_each(sums[0], sums[1], sums[2], sums[3]), count);
}

// The right side's rows are dense: adds `kSteps` of them, scaled, to the output, so that each is read in order.
template <size_t kSteps>
void add_rows(size_t columns, const float* input, const float* first, size_t stride, float* output) {
  std::array<Float4, kSteps> factors;
#pragma unroll
  for (size_t step = 0; step < kSteps; ++step) factors[step] = simd::load_splat(input + step);
  const auto sum_at = [&](size_t at) {
    Float4 sum = load(output + at);
#pragma unroll
    for (size_t step = 0; step < kSteps; ++step)
      sum = simd::multiply_add(factors[step], load(first + (step * stride) + at), sum);
    return sum;
  };

  size_t at = 0;
  for (; at + kLanes <= columns; at += kLanes) simd::store(output + at, sum_at(at));
  if (at < columns) simd::store(output + at, sum_at(at), columns - at);
}

}  // namespace

void multiply_unpacked(size_t rows, size_t depth, size_t columns, const float* input, size_t input_stride,
                       const MatrixView& right, float* output, size_t output_stride) {
  // The loops over rows are inside, so that the right side comes from memory once.
  if (right.row_stride == 1 && depth > 1) {
    for (size_t column = 0; column < columns; column += kLanes) {
      for (size_t row = 0; row < rows; ++row) {
        dot_columns(depth, input + (row * input_stride), right.data + (column * right.column_stride),
                    right.column_stride, columns - column, output + (row * output_stride) + column);
      }
    }
    return;
  }

  constexpr size_t kSteps = 6;
  for (size_t row = 0; row < rows; ++row) std::fill_n(output + (row * output_stride), columns, 0);
  for (size_t step = 0; step < depth;) {
    const bool is_full = step + kSteps <= depth;
    for (size_t row = 0; row < rows; ++row) {
      (is_full ? add_rows<kSteps> : add_rows<1>)(columns, input + (row * input_stride) + step,
                                                 right.data + (step * right.row_stride), right.row_stride,
                                                 output + (row * output_stride));
    }
    step += is_full ? kSteps : 1;
  }
}

}  // namespace torchlet::kernels
