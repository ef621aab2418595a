#include "kernels/convolution_tile.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;

template <class Visit>
TORCHLET_INLINE void for_each_sum(TileSums& sums, const Visit& visit) {
#pragma unroll
  for (size_t at = 0; at < 2 * kTilePixels; ++at) visit(sums[at / 2][at % 2], at / 2, at % 2);
}

}  // namespace

[[gnu::flatten]] void convolve_tile(const Convolution& convolution, const ConvolutionTile& tile, const float* panel,
                                    size_t columns) {
  const Activation& activation = convolution.epilogue.activation;
  for (size_t column = 0; column < columns; column += kPanelColumns) {
    TileSums sums;
    for_each_sum(sums, [=](Float4& sum, size_t, size_t half) { sum = simd::load(panel + (half * kLanes)); });
    panel += kPanelColumns;
    for (const size_t offset : tile.run_offsets) {
      const auto& [first, second, third, fourth] = tile.windows;
      panel = add_products({first + offset, second + offset, third + offset, fourth + offset}, panel, tile.run_length,
                           sums);
    }

    const size_t left = columns - column;
    if (const float* residual = convolution.epilogue.residual) {
      const size_t upper = left > kLanes ? kLanes : 0;  // Only one vector may be read past the end.
      for_each_sum(sums, [&](Float4& sum, size_t pixel, size_t half) {
        sum += simd::load(residual + tile.outputs[pixel] + column + (half * upper));
      });
    }
    if (activation.is_gate()) {
      for_each_sum(sums, [&](Float4& sum, size_t, size_t) { sum = activation.gate(sum); });
    } else {
      for_each_sum(sums, [&](Float4& sum, size_t, size_t) { sum = activation.clamp(sum); });
    }

    float* output = convolution.output + column;
    const std::array<size_t, kTilePixels> outputs = tile.outputs;
    if (left < kPanelColumns) [[unlikely]] {
      const TileSums last = sums;
      for (size_t pixel = 0; pixel < kTilePixels; ++pixel) {
        simd::store(output + tile.outputs[pixel], last[pixel][0], left);
        if (left > kLanes) simd::store(output + tile.outputs[pixel] + kLanes, last[pixel][1], left - kLanes);
      }
      return;
    }
    for_each_sum(sums, [&](Float4& sum, size_t pixel, size_t half) {
      simd::store(output + outputs[pixel] + (half * kLanes), sum);
    });
  }
}

}  // namespace torchlet::kernels
