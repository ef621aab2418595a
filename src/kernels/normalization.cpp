#include "kernels/normalization.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/parallel.h"
#include "kernels/parts.h"
#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;
using simd::multiply_add;

// What one element of one pass is worth to `parallel_for`.
constexpr uint64_t kPassCost = 8;

// Sums `term(at)` over a row, in floats within a block and in a double across blocks.
template <class Term>
TORCHLET_INLINE double sum_terms(size_t count, Term term) {
  constexpr size_t kBlock = 512;
  double total = 0;
  for (size_t at = 0; at < count;) {
    const size_t end = std::min(at + kBlock, count);
    Float4 even{};
    Float4 odd{};
    for (; at + (4 * kLanes) <= end; at += 4 * kLanes) {
      even += term(at) + term(at + kLanes);
      odd += term(at + (2 * kLanes)) + term(at + (3 * kLanes));
    }
    for (; at < end; at += kLanes) even += simd::first_lanes(term(at), end - at, 0);
    total += simd::sum_lanes(even + odd);
  }
  return total;
}

double sum_of_squares(const float* row, size_t count, float centre) {
  return sum_terms(count, [=](size_t at) {
    const Float4 deviation = load(row + at) - centre;
    return deviation * deviation;
  });
}

[[gnu::noinline]] Moments moments_about(const float* row, size_t count, float origin) {
  const double share = 1.0 / count;
  const double mean = origin + (sum_terms(count, [=](size_t at) { return load(row + at) - origin; }) * share);
  const auto centre = static_cast<float>(mean);
  return {mean, std::max((sum_of_squares(row, count, centre) * share) - ((mean - centre) * (mean - centre)), 0.0)};
}

Float4 load_or(const float* values, size_t at, float absent) {
  return values != nullptr ? load(values + at) : simd::splat(absent);
}

// A vector holds four columns of one row.
void measure_columns(const float* matrix, size_t rows, size_t columns, size_t stride, Moments* moments) {
  // Each block is summed about its own first row, so little cancels, and is merged in doubles about the very first.
  constexpr size_t kBlockRows = 64;
  std::fill_n(moments, columns, Moments{});
  for (size_t row = 0; row < rows; row += kBlockRows) {
    const size_t count = std::min(kBlockRows, rows - row);
    for (size_t column = 0; column < columns; column += kLanes) {
      const float* first = matrix + (row * stride) + column;
      const Float4 origin = load(first);
      Float4 sum{};
      Float4 squares{};
      for (size_t index = 1; index < count; ++index) {
        const Float4 deviation = load(first + (index * stride)) - origin;
        sum += deviation;
        squares += deviation * deviation;
      }
      for (size_t lane = 0; lane < std::min(kLanes, columns - column); ++lane) {
        const double offset = static_cast<double>(first[lane]) - matrix[column + lane];
        moments[column + lane].mean += (offset * count) + sum[lane];
        moments[column + lane].variance += squares[lane] + (offset * ((2.0 * sum[lane]) + (offset * count)));
      }
    }
  }

  for (size_t column = 0; column < columns; ++column) {
    const double offset = moments[column].mean / rows;
    moments[column] = {matrix[column] + offset, std::max((moments[column].variance / rows) - (offset * offset), 0.0)};
  }
}

void normalize_row(const RowNormalization& normalization, size_t row, const float* input, float* output) {
  const auto [length, epsilon, weight, bias, is_centred, residual] = normalization;
  input += row * length;
  output += row * length;
  if (residual != nullptr) {
    for (size_t at = 0; at < length; at += kLanes)
      simd::store(output + at, load(input + at) + load(residual + (row * length) + at), length - at);
    input = output;
  }

  const auto [mean, variance] =
      is_centred ? row_moments(input, length) : Moments{0, sum_of_squares(input, length, 0) / length};
  const auto centre = static_cast<float>(mean);
  const float scale = 1 / std::sqrt(static_cast<float>(variance + epsilon));
  const Float4 correction = simd::splat(static_cast<float>(centre - mean) * scale);
  for (size_t at = 0; at < length; at += kLanes) {
    const Float4 value = multiply_add(load(input + at) - centre, simd::splat(scale), correction);
    simd::store(output + at, multiply_add(value, load_or(weight, at, 1), load_or(bias, at, 0)), length - at);
  }
}

// Transforms the first `count` channels of one position.
void transform_pixel(const ChannelTransform& by, size_t count, const float* input, float* output) {
  for (size_t at = 0; at < count; at += kLanes) {
    const Float4 centred = load(input + at) - load(by.centre + at);
    simd::store(output + at, multiply_add(centred, load(by.scale + at), load_or(by.shift, at, 0)), count - at);
  }
}

// Transforms `count` positions of one channel.
void transform_plane(const ChannelTransform& by, size_t channel, size_t count, const float* input, float* output) {
  const Float4 centre = simd::load_splat(by.centre + channel);
  const Float4 scale = simd::load_splat(by.scale + channel);
  const Float4 shift = simd::splat(by.shift != nullptr ? by.shift[channel] : 0);
  const auto transformed = [&](size_t at) { return multiply_add(load(input + at) - centre, scale, shift); };
  size_t at = 0;
  for (; at + kLanes <= count; at += kLanes) simd::store(output + at, transformed(at));
  if (at < count) simd::store(output + at, transformed(at), count - at);
}

}  // namespace

Moments row_moments(const float* row, size_t count) {
  // Summing differences from the first value makes the mean of a constant row exact.
  const float origin = count > 0 && std::isfinite(row[0]) ? row[0] : 0;
  const Moments moments = moments_about(row, count, origin);

  // But if that value is an outlier, the differences from it have lost the other values' digits.
  constexpr double kFarDeviations = 16;
  const double distance = (moments.mean - origin) / kFarDeviations;
  return distance * distance > moments.variance ? moments_about(row, count, static_cast<float>(moments.mean)) : moments;
}

void column_moments(const float* matrix, size_t rows, size_t columns, Moments* moments) {
  constexpr size_t kBand = simd::kCacheLineFloats;
  parallel_for(divide_up(columns, kBand), kPassCost * kBand * rows, [=](size_t begin, size_t end, size_t) {
    const size_t first = begin * kBand;
    measure_columns(matrix + first, rows, std::min(end * kBand, columns) - first, columns, moments + first);
  });
}

void normalize_rows(const RowNormalization& normalization, size_t rows, const float* input, float* output) {
  parallel_for(rows, 2 * kPassCost * normalization.length, [=](size_t begin, size_t end, size_t) {
    for (size_t row = begin; row < end; ++row) normalize_row(normalization, row, input, output);
  });
}

void transform_channels(const ChannelTransform& transform, size_t outer, size_t inner, const float* input,
                        float* output) {
  const size_t channels = transform.channels;
  if (inner > 1) {
    parallel_for(outer * channels, kPassCost * inner, [=](size_t begin, size_t end, size_t) {
      for (size_t plane = begin, channel = begin % channels; plane < end; ++plane) {
        transform_plane(transform, channel, inner, input + (plane * inner), output + (plane * inner));
        if (++channel == channels) channel = 0;
      }
    });
    return;
  }

  // Several pixels of few channels pass for one pixel of many.
  constexpr size_t kFew = 16;
  std::array<std::array<float, kFew * kFew>, 3> repeated;
  ChannelTransform wide = transform;
  if (channels < kFew && outer > kFew * kFew) {
    wide = {channels * kFew, repeated[0].data(), repeated[1].data(), repeated[2].data()};
    for (size_t at = 0; at < wide.channels; ++at) {
      repeated[0][at] = transform.centre[at % channels];
      repeated[1][at] = transform.scale[at % channels];
      repeated[2][at] = transform.shift != nullptr ? transform.shift[at % channels] : 0;
    }
  }
  const size_t total = outer * channels;
  if (total == 0) return;
  parallel_for(divide_up(total, wide.channels), kPassCost * wide.channels, [=](size_t begin, size_t end, size_t) {
    for (size_t at = begin * wide.channels; begin < end; ++begin, at += wide.channels) {
      transform_pixel(wide, std::min(wide.channels, total - at), input + at, output + at);
    }
  });
}

void find_scales(size_t channels, const float* variance, const float* weight, float epsilon, float* scales) {
  for (size_t at = 0; at < channels; at += kLanes) {
    simd::store(scales + at, load_or(weight, at, 1) / simd::sqrt(load(variance + at) + epsilon), channels - at);
  }
}

}  // namespace torchlet::kernels
