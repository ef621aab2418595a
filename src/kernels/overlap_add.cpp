#include "kernels/overlap_add.h"

#include <algorithm>

#include "kernels/gemm.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"

namespace torchlet::kernels {
namespace {

using simd::kLanes;
using simd::load;

size_t count_results(const Convolution& convolution) {
  const auto& [depth, height, width] = convolution.axes;
  return convolution.batch * depth.input * height.input * width.input * convolution.output_channels;
}

[[gnu::noinline, clang::minsize]] void fill_with_bias(const Convolution& convolution, const float* bias) {
  const size_t channels = convolution.output_channels;
  const size_t total = count_results(convolution);
  if (bias == nullptr) {
    std::fill_n(convolution.output, total, 0);
    return;
  }
  std::copy_n(bias, channels, convolution.output);
  for (size_t filled = channels; filled < total; filled *= 2) {
    std::copy_n(convolution.output, std::min(filled, total - filled), convolution.output + filled);
  }
}

// Adds the patches, each [taps, channels], of `count` pixels to `channels` of the output's channels. A vector holds
// adjacent floats of one patch.
[[gnu::noinline]] void add_patches(const Convolution& convolution, size_t first_pixel, size_t count,
                                   const float* patches, size_t first_channel, size_t channels, CoveredLine* lines) {
  const WindowAxis& width = convolution.axes[2];
  const size_t pixel_floats = convolution.output_channels;
  const size_t patch_floats = count_taps(convolution.axes) * channels;
  const size_t tap_step = width.dilation * pixel_floats;
  const bool is_dense = width.dilation == 1 && channels == pixel_floats;

  size_t window_line = first_pixel / width.output;
  auto x = static_cast<int32_t>(first_pixel % width.output);
  for (; count > 0; ++window_line, x = 0) {
    const std::span<const CoveredLine> covered(lines, find_covered_lines(convolution.axes, window_line, lines));
    for (; x < width.output && count > 0; ++x, --count, patches += patch_floats) {
      const Taps taps = width.taps(x);
      // Taps that are adjacent in the output too are added as one run.
      const size_t runs = is_dense ? 1 : taps.count;
      const size_t length = is_dense ? taps.count * channels : channels;
      for (const CoveredLine& line : covered) {
        const float* from = patches + ((line.tap + taps.first) * channels);
        const size_t first = (((line.line * width.input) + taps.position) * pixel_floats) + first_channel;
        for (size_t run = 0; run < runs; ++run, from += channels) {
          float* to = convolution.output + first + (run * tap_step);
          size_t at = 0;
          for (; at + kLanes <= length; at += kLanes) simd::store(to + at, load(to + at) + load(from + at));
#pragma clang loop vectorize(disable)
          for (; at < length; ++at) to[at] += from[at];
        }
      }
    }
  }
}

// Gives the patches of `count` pixels for one group. It may put them in `room`.
using PatchMaker = const float* (*)(const Convolution& convolution, const PackedMatrix* filters, size_t group,
                                    const float* pixels, size_t count, float* room);

// `depth` is about how many multiply-adds make one float of a patch.
[[clang::minsize]] void overlap_add(const Convolution& convolution, const PackedMatrix* filters, size_t groups,
                                    const float* bias, size_t depth, PatchMaker make) {
  // A block is enough pixels to reuse the weights, and few enough for their patches to stay in cache.
  constexpr size_t kBlockFloats = size_t{8} << 10;
  constexpr size_t kLeastPixels = 32;
  const size_t pixels = convolution.pixels();
  const size_t channels = convolution.output_channels / groups;
  const size_t patch_floats = count_taps(convolution.axes) * channels;
  const size_t block = std::min(pixels, std::max<size_t>(kBlockFloats / patch_floats / kLeastPixels, 1) * kLeastPixels);

  // Pixels that are more than a band apart add to different results, so every other band can run at once.
  uint64_t overlap = 0;
  for (const WindowAxis& axis : convolution.axes) {
    overlap = (overlap * axis.output) + std::min(axis.reach() / axis.stride, axis.output - 1);
  }
  const size_t band = ((overlap / block) + 1) * block;
  const size_t bands = divide_up(pixels, band);

  const size_t most_lines = static_cast<size_t>(convolution.axes[0].kernel) * convolution.axes[1].kernel;
  const Buffer lines = Buffer::of<CoveredLine>(static_cast<int64_t>(thread_count()) * most_lines);
  const Buffer rooms = Buffer::of<float>(static_cast<int64_t>(thread_count()) * block * patch_floats);
  const auto add_band = [&](size_t index, size_t thread) {
    for (size_t pixel = index * band; pixel < std::min(pixels, (index + 1) * band); pixel += block) {
      const size_t count = std::min(block, pixels - pixel);
      for (size_t group = 0; group < groups; ++group) {
        const float* patches =
            make(convolution, filters, group, convolution.input + (pixel * convolution.input_channels), count,
                 rooms.data<float>() + (thread * block * patch_floats));
        add_patches(convolution, pixel, count, patches, group * channels, channels,
                    lines.data<CoveredLine>() + (thread * most_lines));
      }
    }
  };

  constexpr uint64_t kAddingCost = 8;
  fill_with_bias(convolution, bias);
  for (size_t parity = 0; parity < 2; ++parity) {
    parallel_for((bands + 1 - parity) / 2, (depth + kAddingCost) * band * groups * patch_floats,
                 [&](size_t begin, size_t end, size_t thread) {
                   for (; begin < end; ++begin) add_band((2 * begin) + parity, thread);
                 });
  }
  convolution.epilogue.apply(convolution.output, 0, count_results(convolution));
}

const float* multiply_by_matrix(const Convolution& convolution, const PackedMatrix* filters, size_t group,
                                const float* pixels, size_t count, float* room) {
  const PackedMatrix& matrix = filters[group];
  gemm(count, pixels + (group * matrix.depth()), convolution.input_channels, matrix, room, matrix.columns());
  return room;
}

const float* multiply_by_channel(const Convolution& convolution, const PackedMatrix* filters, size_t /*group*/,
                                 const float* pixels, size_t count, float* room) {
  constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
  const size_t channels = convolution.output_channels;
  const size_t taps = filters->depth();
  for (size_t pixel = 0; pixel < count; ++pixel) {
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      const simd::Float4 values = load(pixels + (pixel * channels) + channel);
      const float* weights = filters->panel(channel) + (channel % kPanelColumns);
      float* patch = room + (pixel * taps * channels) + channel;
      for (size_t tap = 1; tap <= taps; ++tap, patch += channels) {
        simd::store(patch, values * load(weights + (tap * kPanelColumns)), channels - channel);
      }
    }
  }
  return room;
}

}  // namespace

void convolve_transposed(const Convolution& convolution, std::span<const PackedMatrix> groups, const float* bias) {
  overlap_add(convolution, groups.data(), groups.size(), bias, groups[0].depth(), multiply_by_matrix);
}

void convolve_transposed_depthwise(const Convolution& convolution, const PackedMatrix& filters, const float* bias) {
  overlap_add(convolution, &filters, 1, bias, 1, multiply_by_channel);
}

void fold(const Convolution& convolution) {
  overlap_add(
      convolution, nullptr, 1, nullptr, 0,
      [](const Convolution&, const PackedMatrix*, size_t, const float* pixels, size_t, float*) { return pixels; });
}

}  // namespace torchlet::kernels
