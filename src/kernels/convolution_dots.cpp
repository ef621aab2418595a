#include "kernels/convolution_dots.h"

#include <algorithm>

#include "kernels/convolution_tile.h"
#include "kernels/convolution_windows.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

constexpr size_t kDotFilters = 2;

// The dot products of four windows with two filters, vectorised along the runs. Lane i of a result is for window i.
std::array<Float4, kDotFilters> dot_products(const std::array<const float*, kLanes>& windows, size_t first_channel,
                                             std::span<const size_t> run_offsets, size_t run_length,
                                             const float* filter, size_t to_second_filter) {
  const size_t whole = run_length / kLanes * kLanes;
  const simd::Int4 in_tail = simd::Int4{0, 1, 2, 3} < static_cast<int32_t>(run_length - whole);
  std::array<std::array<Float4, kLanes>, kDotFilters> sums{};
  for (const size_t offset : run_offsets) {
    const auto add = [&](size_t at, simd::Int4 mask) __attribute__((always_inline)) {
      const auto read = [mask](const float* source) -> Float4 { return wasm_v128_and(simd::load(source), mask); };
      const Float4 first = read(filter + at);
      const Float4 second = read(filter + to_second_filter + at);
#pragma unroll
      for (size_t pixel = 0; pixel < kLanes; ++pixel) {
        const Float4 values = read(windows[pixel] + first_channel + offset + at);
        sums[0][pixel] = simd::multiply_add(values, first, sums[0][pixel]);
        sums[1][pixel] = simd::multiply_add(values, second, sums[1][pixel]);
      }
    };
    for (size_t at = 0; at < whole; at += kLanes) add(at, ~simd::Int4{});
    if (whole < run_length) add(whole, in_tail);
    filter += run_length;
  }

  return {simd::sum_each(sums[0][0], sums[0][1], sums[0][2], sums[0][3]),
          simd::sum_each(sums[1][0], sums[1][1], sums[1][2], sums[1][3])};
}

}  // namespace

bool suits_dot_products(const Convolution& convolution, size_t groups) {
  constexpr size_t kLeastPixels = 64;  // The filters are rearranged at each call.
  constexpr size_t kStepsToFinish = 4;
  const size_t outputs = convolution.output_channels / groups;
  if (outputs > PackedMatrix::kPanelColumns / 2 || convolution.pixels() < kLeastPixels) return false;

  // Both kernels do eight multiply-adds a step.
  const WindowRuns runs(convolution, groups);
  const size_t steps = (runs.count * divide_up(runs.length, kLanes)) + kStepsToFinish;
  return (outputs + 1) / kDotFilters * steps < runs.count * runs.length;
}

void convolve_by_dot_products(const Convolution& convolution, size_t groups, const float* filters, const float* bias) {
  const WindowRuns runs(convolution, groups);
  const Vector<size_t> offsets = runs.offsets(convolution);
  const Buffer buffer = find_windows(convolution);
  const std::span<const size_t> run_offsets = offsets;
  const auto* windows = buffer.data<const TileRows>();
  float* const results = convolution.output;
  const size_t depth = runs.count * runs.length;
  const size_t channels = convolution.output_channels;
  const size_t group_inputs = convolution.input_channels / groups;
  const size_t group_outputs = channels / groups;
  const size_t pixels = convolution.pixels();

  const uint64_t tile_cost = uint64_t{kTilePixels} * channels * depth;
  parallel_for(divide_up(pixels, kTilePixels), tile_cost,
               [=, &convolution](size_t first, size_t last, size_t /*thread*/) {
                 for (size_t tile = first; tile < last; ++tile) {
                   const size_t count = pixels - (tile * kTilePixels);
                   for (size_t group = 0; group < groups; ++group) {
                     const size_t end = (group + 1) * group_outputs;
                     for (size_t channel = end - group_outputs; channel < end; channel += kDotFilters) {
                       const size_t used = std::min(kDotFilters, end - channel);
                       const std::array<Float4, kDotFilters> sums =
                           dot_products(windows[tile], group * group_inputs, run_offsets, runs.length,
                                        filters + (channel * depth), (used - 1) * depth);
                       for (size_t index = 0; index < used; ++index) {
                         const Float4 sum = sums[index] + (bias != nullptr ? bias[channel + index] : 0);
                         float* output = results + (tile * kTilePixels * channels) + channel + index;
#pragma unroll
                         for (size_t lane = 0; lane < kLanes; ++lane) {
                           if (lane < count) output[lane * channels] = sum[lane];
                         }
                       }
                     }
                   }
                 }
                 const size_t start = first * kTilePixels * channels;
                 convolution.epilogue.apply(results, start, (std::min(last * kTilePixels, pixels) * channels) - start);
               });
}

}  // namespace torchlet::kernels
