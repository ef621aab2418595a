#include "kernels/softmax.h"

#include <algorithm>

#include "kernels/parallel.h"
#include "kernels/reduce.h"
#include "kernels/vector_math.h"
#include "tensor/pool.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;

// Stores `function(x, a, b)` for every element, where a and b are its line's items of `first` and `second`.
// A vector goes along a row, or across four columns.
template <class Function>
TORCHLET_INLINE void map_lines(const Axis& axis, const float* input, const float* first, const float* second,
                               float* output, Function function) {
  const auto [outer, length, inner] = axis;
  for (size_t plane = 0; plane < outer; ++plane, first += inner, second += inner) {
    if (inner == 1) {
      const Float4 a = simd::load_splat(first);
      const Float4 b = simd::load_splat(second);
      for (size_t at = 0; at < length; at += kLanes)
        simd::store(output + at, function(load(input + at), a, b), length - at);
      input += length;
      output += length;
      continue;
    }
    for (size_t row = 0; row < length; ++row, input += inner, output += inner) {
      for (size_t at = 0; at < inner; at += kLanes) {
        simd::store(output + at, function(load(input + at), load(first + at), load(second + at)), inner - at);
      }
    }
  }
}

// `scratch` has room for two floats a line.
void normalize_planes(const Axis& axis, const float* input, float* output, bool takes_log, float* scratch) {
  float* largest = scratch;
  float* totals = scratch + axis.lines();
  reduce(Fold::kLargest, axis, input, largest);
  map_lines(axis, input, largest, largest, output,
            [](Float4 x, Float4 top, Float4) { return simd::exp_of_negative(x - top); });
  reduce(Fold::kSum, axis, output, totals);
  for (size_t at = 0; at < axis.lines(); at += kLanes) {
    const Float4 total = load(totals + at);
    simd::store(totals + at, takes_log ? simd::log(total) : 1.0F / total, axis.lines() - at);
  }
  if (takes_log) {
    map_lines(axis, input, largest, totals, output, [](Float4 x, Float4 top, Float4 shift) { return x - top - shift; });
  } else {
    map_lines(axis, output, totals, totals, output, [](Float4 x, Float4 scale, Float4) { return x * scale; });
  }
}

// Each step runs over as many planes as fit the first-level cache, so that short lines do not wait on one another.
void normalize_exponentials(const Axis& axis, const float* input, float* output, bool takes_log) {
  constexpr size_t kCachedElements = 2048;
  constexpr uint64_t kElementCost = 24;
  if (axis.plane() == 0) return;
  const size_t batch = std::min(axis.outer, std::max<size_t>(kCachedElements / axis.plane(), 1));
  const size_t room = (2 * batch * axis.inner) + simd::kCacheLineFloats;
  const Buffer buffer = Buffer::of<float>(static_cast<int64_t>(room) * thread_count());
  auto* scratch = buffer.data<float>();

  const uint64_t cost = reduce_allocates(axis) ? 0 : kElementCost * axis.plane();
  parallel_for(axis.outer, cost, [=](size_t begin, size_t end, size_t thread) {
    for (size_t plane = begin; plane < end; plane += batch) {
      const size_t start = plane * axis.plane();
      normalize_planes({std::min(batch, end - plane), axis.length, axis.inner}, input + start, output + start,
                       takes_log, scratch + (thread * room));
    }
  });
}

}  // namespace

void softmax(const Axis& axis, const float* input, float* output) {
  normalize_exponentials(axis, input, output, false);
}

void log_softmax(const Axis& axis, const float* input, float* output) {
  normalize_exponentials(axis, input, output, true);
}

}  // namespace torchlet::kernels
