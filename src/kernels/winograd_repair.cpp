#include "kernels/winograd_repair.h"

#include <array>
#include <bit>

#include "kernels/doubles.h"
#include "kernels/parts.h"

namespace torchlet::kernels::winograd {
namespace {

using simd::Double2;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;

using Window = std::array<const float*, kTaps * kTaps>;

size_t column_doubles(const PackedMatrix& matrix) { return round_up(matrix.depth(), 2); }

// `filter` is [tap, channel].
double dot(const Window& window, const double* filter, size_t channels) {
  constexpr size_t kPairs = 4;
  std::array<Double2, kPairs> sums{};
  double rest = 0;
#pragma nounroll
  for (const float* values : window) {
    const double* end = filter + channels;
    for (; filter + (2 * kPairs) <= end; filter += 2 * kPairs, values += 2 * kPairs) {
#pragma unroll
      for (size_t pair = 0; pair < kPairs; ++pair) {
        const Double2 weights = wasm_v128_load(filter + (2 * pair));
        sums[pair] += simd::load_widened(values + (2 * pair)) * weights;
      }
    }
#pragma clang loop vectorize(disable)
    while (filter != end) rest += *values++ * *filter++;
  }
  const Double2 total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  return total[0] + total[1] + rest;
}

}  // namespace

size_t Repairer::room_floats(const PackedMatrix& matrix) { return 2 * kPanelColumns * column_doubles(matrix); }

Repairer::Repairer(const Tiling& tiling, const Panel& panel, float* room)
    : tiling_(tiling),
      panel_(panel),
      filters_(reinterpret_cast<double*>(room)),
      column_doubles_(column_doubles(panel.matrix)) {}

// Two steps of the panel at a time. An odd last one is taken twice.
void Repairer::widen_filters() {
  const size_t depth = panel_.matrix.depth();
  const size_t stride = column_doubles_;
  const float* weights = panel_.matrix.panel(panel_.column) + kPanelColumns;
  double* const filters = filters_;
  for (size_t step = 0; step < depth; step += 2, weights += 2 * kPanelColumns) {
    const float* next = step + 1 < depth ? weights + kPanelColumns : weights;
#pragma unroll
    for (size_t column = 0; column < kPanelColumns; column += 2) {
      const Double2 first = simd::load_widened(weights + column);
      const Double2 second = simd::load_widened(next + column);
      wasm_v128_store(filters + (column * stride) + step, __builtin_shufflevector(first, second, 0, 2));
      wasm_v128_store(filters + ((column + 1) * stride) + step, __builtin_shufflevector(first, second, 1, 3));
    }
  }
  has_filters_ = true;
}

void Repairer::repair(const Tile& pixel, uint32_t columns) {
  if (!has_filters_) widen_filters();

  const size_t channels = tiling_.channels();
  std::array<double, kPanelColumns> sums{};
  for (size_t plane = 0; plane < tiling_.planes(); ++plane) {
    Window window;
    tiling_.find_pixels(pixel, panel_.group, plane, kTaps, window.data());
    for (uint32_t left = columns; left != 0; left &= left - 1) {
      const size_t column = std::countr_zero(left);
      sums[column] += dot(window, filters_ + (column * column_doubles_) + (plane * window.size() * channels), channels);
    }
  }

  const Convolution& convolution = tiling_.convolution();
  const float* bias = panel_.matrix.panel(panel_.column);
  for (uint32_t left = columns; left != 0; left &= left - 1) {
    const size_t column = std::countr_zero(left);
    convolution.output[pixel.output + column] = static_cast<float>(sums[column] + bias[column]);
    convolution.epilogue.apply(convolution.output, pixel.output + column, 1);
  }
}

}  // namespace torchlet::kernels::winograd
