#include "kernels/reduce.h"

#include <algorithm>
#include <array>

#include "kernels/block_copy.h"
#include "kernels/parallel.h"
#include "kernels/simd.h"
#include "tensor/pool.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::Int4;
using simd::kLanes;
using simd::load;

// Four accumulators hide the latency of an addition, and span one cache line.
constexpr size_t kStripVectors = 4;
constexpr size_t kStrip = kStripVectors * kLanes;

template <Fold kFold>
struct Folder {
  static constexpr float identity() {
    if (kFold == Fold::kLargest) return -simd::kInfinity;
    if (kFold == Fold::kSmallest) return simd::kInfinity;
    return kFold == Fold::kProduct ? 1 : 0;
  }

  TORCHLET_INLINE static Float4 merge(Float4 a, Float4 b) {
    if (kFold == Fold::kProduct) return a * b;
    if (kFold != Fold::kLargest && kFold != Fold::kSmallest) return a + b;
    // All ones is a NaN. This takes half the instructions of WebAssembly's own NaN-keeping maximum on x86.
    const Float4 extreme = kFold == Fold::kLargest ? simd::at_least(a, b) : simd::at_most(a, b);
    return simd::from_bits(simd::bits_of(extreme) | simd::is_nan(b));
  }

  TORCHLET_INLINE static Float4 add(Float4 total, Float4 x) {
    return kFold == Fold::kSumOfSquares ? simd::multiply_add(x, x, total) : merge(total, x);
  }

  // Folds `count` strips that are `step` apart.
  TORCHLET_INLINE static std::array<Float4, kStripVectors> strips(const float* from, size_t count, size_t step) {
    const Float4 start = simd::splat(identity());
    std::array<Float4, kStripVectors> totals = {start, start, start, start};
    for (; count > 0; --count, from += step) {
#pragma clang loop unroll(full)
      for (size_t i = 0; i < totals.size(); ++i) totals[i] = add(totals[i], load(from + (i * kLanes)));
    }
    return totals;
  }

  // A vector holds adjacent elements of one row, and its lanes are merged at the end.
  static void rows(const Axis& axis, const float* row, float* output) {
    const size_t length = axis.length;
    for (const float* end = output + axis.outer; output < end; ++output, row += length) {
      Float4 total = simd::splat(identity());
      if (length >= kStrip) {
        const auto [a, b, c, d] = strips(row, length / kStrip, kStrip);
        total = merge(merge(a, b), merge(c, d));
      }
      for (size_t at = length - (length % kStrip); at < length; at += kLanes) {
        total = add(total, simd::first_lanes(load(row + at), length - at, identity()));
      }
      total = merge(total, __builtin_shufflevector(total, total, 2, 3, 0, 1));
      *output = merge(total, __builtin_shufflevector(total, total, 1, 0, 3, 2))[0];
    }
  }

  // A band of rows at a time is folded in registers and merged into the output, so memory is read nearly in order.
  // A vector holds four columns.
  static void columns(const Axis& axis, const float* input, float* output) {
    constexpr size_t kBand = 16;
    const size_t inner = axis.inner;
    std::fill_n(output, axis.lines(), identity());
    for (size_t plane = 0; plane < axis.outer; ++plane, input += axis.plane(), output += inner) {
      for (size_t row = 0; row < axis.length; row += kBand) {
        const float* band = input + (row * inner);
        const size_t count = std::min(kBand, axis.length - row);
        size_t at = 0;
        for (; at + kStrip <= inner; at += kStrip) {
          const std::array<Float4, kStripVectors> totals = strips(band + at, count, inner);
#pragma clang loop unroll(full)
          for (size_t i = 0; i < totals.size(); ++i) {
            float* to = output + at + (i * kLanes);
            simd::store(to, merge(load(to), totals[i]));
          }
        }
        for (; at < inner; at += kLanes) {
          Float4 total = simd::splat(identity());
          for (size_t i = 0; i < count; ++i) total = add(total, load(band + (i * inner) + at));
          simd::store(output + at, merge(load(output + at), total), inner - at);
        }
      }
    }
  }

  static void run(const Axis& axis, const float* input, float* output) {
    (axis.inner == 1 ? rows : columns)(axis, input, output);
  }
};

int64_t combine(Fold fold, int64_t a, int64_t b) {
  if (fold == Fold::kSum) return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  if (fold == Fold::kProduct) return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  return fold == Fold::kLargest ? std::max(a, b) : std::min(a, b);
}

TORCHLET_INLINE Int4 matches(Float4 x, Float4 wanted) { return (x == wanted) | simd::is_nan(x); }

void fold_whole_lines(Fold fold, const Axis& axis, const float* input, float* output) {
  static constexpr std::array kRuns = {Folder<Fold::kSum>::run, Folder<Fold::kSumOfSquares>::run,
                                       Folder<Fold::kProduct>::run, Folder<Fold::kLargest>::run,
                                       Folder<Fold::kSmallest>::run};
  const auto run = kRuns[static_cast<size_t>(fold)];
  constexpr size_t kShortRow = 11;
  constexpr size_t kBlock = 128;
  if (axis.inner != 1 || axis.length > kShortRow || axis.outer < kBlock) return run(axis, input, output);

  // Short rows are transposed, to give each a lane.
  std::array<float, (kShortRow * kBlock) + kLanes> columns;
  for (size_t row = 0; row < axis.outer; row += kBlock) {
    const size_t rows = std::min(kBlock, axis.outer - row);
    transpose(rows, axis.length, input + (row * axis.length), columns.data());
    run({1, axis.length, rows}, columns.data(), output + row);
  }
}

constexpr size_t kLongestPart = 4096;
constexpr size_t kPartsOnStack = 256;

// How a line is cut before it is folded: into `count` parts of `length`, and a rest.
struct Parts {
  size_t count;
  size_t length;
  /// Part i has every `count`-th element from the i-th.
  bool are_interleaved;
};

Parts parts_of(const Axis& axis) {
  // Few columns leave lanes and accumulators idle, so their parts go side by side, as more columns.
  if (axis.inner > 1 && axis.inner < kStrip && axis.length >= kStrip * kStrip)
    return {kStrip, axis.length / kStrip, true};
  return {axis.length > kLongestPart ? axis.length / kLongestPart : 0, kLongestPart, false};
}

}  // namespace

bool reduce_allocates(const Axis& axis) {
  return axis.length > kLongestPart && (axis.inner > 1 || axis.length / kLongestPart >= kPartsOnStack);
}

void reduce(Fold fold, const Axis& axis, const float* input, float* output) {
  const auto [count, length, are_interleaved] = parts_of(axis);
  const size_t inner = axis.inner;
  if (count == 0) [[likely]] {
    constexpr uint64_t kElementCost = 3;
    parallel_for(axis.outer, kElementCost * axis.plane(), [=](size_t begin, size_t end, size_t) {
      fold_whole_lines(fold, {end - begin, axis.length, inner}, input + (begin * axis.plane()),
                       output + (begin * inner));
    });
    return;
  }

  std::array<float, kPartsOnStack + kLanes> few{};
  const Buffer many = (count + 1) * inner > kPartsOnStack ? Buffer::of<float>((count + 1) * inner) : Buffer();
  float* parts = (count + 1) * inner > kPartsOnStack ? many.data<float>() : few.data();
  const size_t cut = count * length;
  for (size_t plane = 0; plane < axis.outer; ++plane, input += axis.plane(), output += inner) {
    reduce(fold, are_interleaved ? Axis{1, length, count * inner} : Axis{count, length, inner}, input, parts);
    reduce(fold, {1, axis.length - cut, inner}, input + (cut * inner), parts + (count * inner));
    reduce(fold_of_parts(fold), {1, count + 1, inner}, parts, output);
  }
}

void reduce(Fold fold, const Axis& axis, const int64_t* input, int64_t* output) {
  for (size_t line = 0; line < axis.lines(); ++line) {
    const int64_t* from = input + axis.start_of(line);
    int64_t total = axis.length > 0 ? *from : int64_t{fold == Fold::kProduct};
    for (size_t i = 1; i < axis.length; ++i) total = combine(fold, total, from[i * axis.inner]);
    output[line] = total;
  }
}

void find_first(const Axis& axis, const float* input, const float* values, int64_t* indices) {
  const size_t inner = axis.inner;
  for (size_t plane = 0; plane < axis.outer; ++plane, input += axis.plane(), values += inner, indices += inner) {
    if (inner == 1) {
      const Float4 wanted = simd::load_splat(values);
      size_t at = 0;
      while (at + kLanes < axis.length && !simd::any_lane(matches(load(input + at), wanted))) at += kLanes;
      *indices = at + __builtin_ctz(wasm_i32x4_bitmask(matches(load(input + at), wanted)));
      continue;
    }

    // Going backwards leaves the first match.
    for (size_t at = 0; at < inner; at += kLanes) {
      const Float4 wanted = load(values + at);
      Int4 found{};
      for (auto row = static_cast<int32_t>(axis.length) - 1; row >= 0; --row) {
        found = matches(load(input + (row * inner) + at), wanted) ? Int4{row, row, row, row} : found;
      }
      for (size_t lane = 0; lane < std::min(kLanes, inner - at); ++lane) indices[at + lane] = found[lane];
    }
  }
}

void find_first(const Axis& axis, const int64_t* input, const int64_t* values, int64_t* indices) {
  for (size_t line = 0; line < axis.lines(); ++line) {
    const int64_t* from = input + axis.start_of(line);
    size_t at = 0;
    while (from[at * axis.inner] != values[line]) ++at;
    indices[line] = at;
  }
}

}  // namespace torchlet::kernels
