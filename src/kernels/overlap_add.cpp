#include "kernels/overlap_add.h"

#include <algorithm>

#include "kernels/gemm.h"
#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::kLanes;
using simd::load;

size_t count_pixels(const Convolution& convolution) { return convolution.batch * count_windows(convolution.axes); }

[[gnu::noinline]] void fill_with_bias(const Convolution& convolution, const float* bias) {
  const auto& [depth, height, width] = convolution.axes;
  const size_t channels = convolution.output_channels;
  const size_t total = convolution.batch * depth.input * height.input * width.input * channels;
  if (bias == nullptr) {
    std::fill_n(convolution.output, total, 0);
    return;
  }
  std::copy_n(bias, channels, convolution.output);
  for (size_t filled = channels; filled < total; filled *= 2) {
    std::copy_n(convolution.output, std::min(filled, total - filled), convolution.output + filled);
  }
}

// Adds the patches, each [taps, channels], of `count` pixels to `channels` of the output's channels.
[[gnu::noinline]] void add_patches(const Convolution& convolution, size_t first_pixel, size_t count,
                                   const float* patches, size_t first_channel, size_t channels) {
  const auto& [depth, height, width] = convolution.axes;
  const size_t pixel_floats = convolution.output_channels;
  const size_t patch_floats = count_taps(convolution.axes) * channels;
  const size_t tap_step = width.dilation * pixel_floats;
  const Buffer buffer = Buffer::of<CoveredLine>(int64_t{depth.kernel} * height.kernel);
  auto* lines = buffer.data<CoveredLine>();

  size_t window_line = first_pixel / width.output;
  auto x = static_cast<int32_t>(first_pixel % width.output);
  for (; count > 0; ++window_line, x = 0) {
    const std::span<const CoveredLine> covered(lines, find_covered_lines(convolution.axes, window_line, lines));
    for (; x < width.output && count > 0; ++x, --count, patches += patch_floats) {
      const Taps taps = width.taps(x);
      // Taps that are adjacent in the output too are added as one run.
      const size_t runs = tap_step == channels ? 1 : taps.count;
      const size_t length = tap_step == channels ? taps.count * channels : channels;
      for (const CoveredLine& line : covered) {
        const float* from = patches + ((line.tap + taps.first) * channels);
        float* to = convolution.output + (((line.line * width.input) + taps.position) * pixel_floats) + first_channel;
        for (size_t run = 0; run < runs; ++run, from += channels, to += tap_step) {
          size_t at = 0;
          for (; at + kLanes <= length; at += kLanes) simd::store(to + at, load(to + at) + load(from + at));
#pragma clang loop vectorize(disable)
          for (; at < length; ++at) to[at] += from[at];
        }
      }
    }
  }
}

// How many pixels' patches to make at a time: enough to reuse the weights, and few enough to stay in cache.
size_t block_pixels(const Convolution& convolution, size_t patch_floats) {
  constexpr size_t kBlockFloats = size_t{8} << 10;
  constexpr size_t kLeast = 32;
  return std::min(count_pixels(convolution), std::max<size_t>(kBlockFloats / patch_floats / kLeast, 1) * kLeast);
}

}  // namespace

void convolve_transposed(const Convolution& convolution, std::span<const PackedMatrix> groups, const float* bias) {
  const size_t pixels = count_pixels(convolution);
  const size_t patch_floats = groups[0].columns();
  const size_t channels = convolution.output_channels / groups.size();
  const size_t block = block_pixels(convolution, patch_floats);
  const Buffer patches = Buffer::of<float>(static_cast<int64_t>(block) * patch_floats);

  fill_with_bias(convolution, bias);
  for (size_t pixel = 0; pixel < pixels; pixel += block) {
    const size_t count = std::min(block, pixels - pixel);
    const float* input = convolution.input + (pixel * convolution.input_channels);
    for (size_t group = 0; group < groups.size(); ++group, input += groups[0].depth()) {
      gemm(count, input, convolution.input_channels, groups[group], patches.data<float>(), patch_floats);
      add_patches(convolution, pixel, count, patches.data<float>(), group * channels, channels);
    }
  }
}

void convolve_transposed_depthwise(const Convolution& convolution, const PackedMatrix& filters, const float* bias) {
  constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
  const size_t pixels = count_pixels(convolution);
  const size_t channels = convolution.output_channels;
  const size_t patch_floats = filters.depth() * channels;
  const size_t block = block_pixels(convolution, patch_floats);
  const Buffer patches = Buffer::of<float>(static_cast<int64_t>(block) * patch_floats);

  fill_with_bias(convolution, bias);
  for (size_t pixel = 0; pixel < pixels; pixel += block) {
    const size_t count = std::min(block, pixels - pixel);
    for (size_t index = 0; index < count; ++index) {
      for (size_t channel = 0; channel < channels; channel += kLanes) {
        const simd::Float4 values = load(convolution.input + ((pixel + index) * channels) + channel);
        const float* weights = filters.panel(channel) + (channel % kPanelColumns);
        float* patch = patches.data<float>() + (index * patch_floats) + channel;
        for (size_t tap = 1; tap <= filters.depth(); ++tap, patch += channels) {
          simd::store(patch, values * load(weights + (tap * kPanelColumns)), channels - channel);
        }
      }
    }
    add_patches(convolution, pixel, count, patches.data<float>(), 0, channels);
  }
}

void fold(const Convolution& convolution) {
  fill_with_bias(convolution, nullptr);
  add_patches(convolution, 0, count_pixels(convolution), convolution.input, 0, convolution.output_channels);
}

}  // namespace torchlet::kernels
