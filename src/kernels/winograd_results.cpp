#include "kernels/winograd_results.h"

#include <algorithm>
#include <array>

#include "kernels/winograd_repair.h"

namespace torchlet::kernels::winograd {
namespace {

using simd::Int4;
using simd::kLanes;
using simd::load;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
constexpr size_t kTileResults = kResults * kResults;

// A result must be within kAbsolute + kRelative × |result| of PyTorch's.
constexpr float kAbsolute = 2e-5F;
constexpr float kRelative = 1e-4F;

// The error has two bounds, which add as squares. The first is a share of the norm of the tile's products: five
// standard deviations of what the transforms round, in the tile's corner.
constexpr float kErrorByProducts = 4.5e-7F;
// Channels that cancel leave no trace in the products. But no sum over them, even half way, exceeds the norm of the
// tile's largest pixel times that of the filter. The second is the share of that which such sums were measured to lose.
constexpr float kErrorByFactors = 5e-7F;
// A sum below this share of the products' norm may be nothing but error, where a direct one is exactly zero.
constexpr float kNoiseByProducts = 16 * kErrorByProducts;

// Four channels of a tile's results, before the bias.
struct Sums {
  [[gnu::noinline]] Sums(const float* products, const float* filter_squares, float peak) {
    const OutputTransform transform;
    std::array<Points, kResults> rows;
    Float4 squares{};
#pragma nounroll
    for (size_t x = 0; x < kPoints; ++x) {
      Points column;
      Float4 own{};
#pragma unroll
      for (size_t y = 0; y < kPoints; ++y) {
        column[y] = load(products + (((y * kPoints) + x) * kPanelColumns));
        own = multiply_add(column[y], column[y], own);
      }
      squares += own;
      const auto results = transform(column);
#pragma unroll
      for (size_t y = 0; y < kResults; ++y) rows[y][x] = results[y];
    }

    Float4 smallest = constant<simd::kInfinity>();
#pragma nounroll
    for (size_t y = 0; y < kResults; ++y) {
      const auto results = transform(rows[y]);
#pragma unroll
      for (size_t x = 0; x < kResults; ++x) {
        values[(y * kResults) + x] = results[x];
        smallest = simd::at_most(smallest, simd::abs(results[x]));
      }
    }

    constexpr float kRatio = kErrorByFactors / kErrorByProducts;
    const Float4 both = multiply_add(load(filter_squares), simd::splat(peak * (kRatio * kRatio)), squares);
    error = simd::sqrt(both) * constant<kErrorByProducts>();
    least_result = (error - constant<kAbsolute>()) * constant<1 / kRelative>();
    least_sum = simd::sqrt(squares) * constant<kNoiseByProducts>();
    is_safe = wasm_i32x4_all_true((error <= constant<kAbsolute>()) & (smallest >= least_sum));
  }

  // A bit for each. `result` is the pixel's sum with its bias and residual. The activation hides whatever is below
  // `floor`.
  uint32_t doubtful_lanes(size_t pixel, Float4 result, Float4 floor) const {
    const Int4 is_small = (simd::abs(result) < least_result) | (simd::abs(values[pixel]) < least_sum);
    const Int4 is_finite = error < constant<simd::kInfinity>();
    return wasm_i32x4_bitmask((is_small & (result + error > floor)) | ~is_finite);
  }

  std::array<Float4, kTileResults> values;
  // Not finite if the tile or the filter is not.
  Float4 error;
  // Below this, a result's tolerance does not cover the error.
  Float4 least_result;
  Float4 least_sum;
  // No result can be doubtful, as is usual.
  bool is_safe;
};

struct Doubt {
  size_t pixel;
  uint32_t lanes;
};

class PanelWriter {
 public:
  PanelWriter(const Tiling& tiling, const Panel& panel, float* room)
      : tiling_(tiling),
        repairer_(tiling, panel, room),
        bias_(panel.matrix.panel(panel.column)),
        filter_squares_(panel.matrix.column_squares() + panel.column),
        channel_((panel.group * panel.matrix.columns()) + panel.column),
        columns_(std::min(kPanelColumns, panel.matrix.columns() - panel.column)) {}

  void store(const Tile& tile, const float* products, float peak) {
    const Sums lower_sums(products, filter_squares_, peak);
    const Sums upper_sums(products + kLanes, filter_squares_ + kLanes, peak);
    const bool is_safe = lower_sums.is_safe && upper_sums.is_safe;

    const Convolution& convolution = tiling_.convolution();
    const auto [residual, activation] = convolution.epilogue;  // A copy, which the stores cannot alias.
    const auto& [depth, height, width] = convolution.axes;
    const size_t column_step = width.dilation * convolution.output_channels;
    const size_t row_step = height.dilation * width.output * convolution.output_channels;
    const size_t columns = columns_;
    const Float4 lower_bias = load(bias_);
    const Float4 upper_bias = load(bias_ + kLanes);
    const Float4 floor = simd::splat(activation.is_gate() ? -simd::kInfinity : activation.low);
    float* const output = convolution.output;
    const uint32_t real_lanes = (1U << columns) - 1;
    std::array<Doubt, kTileResults> doubtful;
    size_t doubts = 0;
    for (size_t y = 0; y < tile.rows; ++y) {
      size_t at = tile.output + channel_ + (y * row_step);
      for (size_t pixel = y * kResults, end = pixel + tile.columns; pixel < end; ++pixel, at += column_step) {
        Float4 lower = lower_sums.values[pixel] + lower_bias;
        Float4 upper = upper_sums.values[pixel] + upper_bias;
        if (residual != nullptr) {
          lower += load(residual + at);
          if (columns > kLanes) upper += load(residual + at + kLanes);
        }
        simd::store(output + at, activation(lower), columns);
        if (columns > kLanes) simd::store(output + at + kLanes, activation(upper), columns - kLanes);

        if (is_safe) continue;
        const uint32_t lanes =
            lower_sums.doubtful_lanes(pixel, lower, floor) | (upper_sums.doubtful_lanes(pixel, upper, floor) << kLanes);
        doubtful[doubts] = {pixel, lanes & real_lanes};
        doubts += (lanes & real_lanes) != 0 ? 1 : 0;
      }
    }

    for (const auto [pixel, lanes] : std::span(doubtful).first(doubts)) {
      const auto y = static_cast<int32_t>(pixel / kResults);
      const auto x = static_cast<int32_t>(pixel % kResults);
      repairer_.repair({.plane = tile.plane,
                        .y = tile.y + (y * height.dilation),
                        .x = tile.x + (x * width.dilation),
                        .output = tile.output + channel_ + (y * row_step) + (x * column_step)},
                       lanes);
    }
  }

 private:
  const Tiling& tiling_;
  Repairer repairer_;
  const float* bias_;
  const float* filter_squares_;
  size_t channel_;
  size_t columns_;
};

}  // namespace

// Four pixels at a time, with a vector along each one's channels.
float find_peak(const TilePixels& pixels, size_t channels) {
  const size_t last = (channels - 1) / kLanes * kLanes;
  Float4 peaks{};
  for (size_t first = 0; first < pixels.size(); first += kLanes) {
    std::array<Float4, kLanes> sums;
#pragma unroll
    for (size_t pixel = 0; pixel < kLanes; ++pixel) {
      const Float4 values = load(pixels[first + pixel] + last);
      sums[pixel] = simd::first_lanes(values * values, channels - last, 0);
    }
    for (size_t channel = 0; channel < last; channel += kLanes) {
#pragma unroll
      for (size_t pixel = 0; pixel < kLanes; ++pixel) {
        const Float4 values = load(pixels[first + pixel] + channel);
        sums[pixel] = multiply_add(values, values, sums[pixel]);
      }
    }
    peaks = simd::at_least(peaks, simd::sum_each(sums[0], sums[1], sums[2], sums[3]));
  }
  return simd::largest_lane(peaks);
}

void store_results(const Tiling& tiling, const Panel& panel, std::span<const Tile> tiles, const float* products,
                   const float* peaks, float* room) {
  PanelWriter writer(tiling, panel, room);
  for (const Tile& tile : tiles) {
    writer.store(tile, products, *peaks++);
    products += kTileProductFloats;
  }
}

}  // namespace torchlet::kernels::winograd
