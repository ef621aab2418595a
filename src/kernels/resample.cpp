#include "kernels/resample.h"

#include <algorithm>
#include <array>

#include "kernels/block_copy.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"
#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::Int4;
using simd::kLanes;

constexpr size_t kWideVectors = 4;
constexpr size_t kWide = kWideVectors * kLanes;

// What reading or writing one float is worth to `parallel_for`.
constexpr uint64_t kFloatCost = 4;

struct Terms {
  size_t count;
  size_t step;
  const float* weights;
  size_t weight_step;
};

// Combines the terms of `kVectors` adjacent vectors, and stores `count` lanes of each.
template <Blend kBlend, size_t kVectors>
TORCHLET_INLINE void combine_vectors(Terms terms, const float* input, float* output, size_t count) {
  std::array<Float4, kVectors> results;
  std::array<Int4, kVectors> saw_nan{};
  results.fill(simd::splat(kBlend == Blend::kSum ? -0.0F : -simd::kInfinity));
  for (; terms.count > 0; --terms.count, input += terms.step, terms.weights += terms.weight_step) {
#pragma unroll
    for (size_t vector = 0; vector < kVectors; ++vector) {
      const Float4 values = simd::load(input + (vector * kLanes));
      if constexpr (kBlend == Blend::kSum) {
        results[vector] = simd::multiply_add(values, simd::load_splat(terms.weights), results[vector]);
      } else {
        // Cheaper than WebAssembly's own maximum, which also keeps NaN.
        results[vector] = simd::at_least(results[vector], values);
        saw_nan[vector] |= simd::is_nan(values);
      }
    }
  }
#pragma unroll
  for (size_t vector = 0; vector < kVectors; ++vector) {
    simd::store(output + (vector * kLanes), wasm_v128_or(results[vector], saw_nan[vector]), count);
  }
}

// Some consecutive outputs of an axis.
using Reaches = std::span<const Reach>;

// Shares out the outputs of `outer` lines. `work` gets a line, some of its outputs, and how many come before in all.
template <class Work>
void share_outputs(const ResampledAxis& axis, size_t outer, uint64_t output_cost, Work work) {
  const Reaches all = axis.reaches;
  parallel_for(outer * all.size(), output_cost, [=](size_t begin, size_t end, size_t) {
    for (size_t line = begin / all.size(); begin < end; ++line) {
      const size_t first = begin - (line * all.size());
      const size_t count = std::min(all.size() - first, end - begin);
      work(line, all.subspan(first, count), begin);
      begin += count;
    }
  });
}

// [axis.input, inner] to [reaches, inner], with vectors along `inner`.
template <Blend kBlend>
[[gnu::noinline]] void combine_rows(const ResampledAxis& axis, Reaches reaches, size_t inner, const float* input,
                                    float* output) {
  const size_t step = axis.dilation * inner;
  const size_t weights_per_output = axis.weights_per_output;
  const float* weights = axis.weights.data() + ((reaches.data() - axis.reaches.data()) * weights_per_output);
  for (const Reach& reach : reaches) {
    const Terms terms = {static_cast<size_t>(reach.count), step, weights_per_output > 0 ? weights : &reach.weight,
                         weights_per_output > 0 ? 1U : 0U};
    const float* first = input + (reach.first * inner);
    size_t at = 0;
    for (; at + kWide <= inner; at += kWide)
      combine_vectors<kBlend, kWideVectors>(terms, first + at, output + at, kLanes);
    for (; at < inner; at += kLanes) combine_vectors<kBlend, 1>(terms, first + at, output + at, inner - at);
    output += inner;
    weights += weights_per_output;
  }
}

// The engine runs `memory.copy` as a call into itself, which costs more than copying a short line.
float* copy_floats(const float* input, size_t count, float* output) {
  for (size_t at = 0; at < count; at += kLanes) simd::store(output + at, simd::load(input + at), count - at);
  return output + count;
}

// Writes what the axes pick from one item of `floats` floats, for `reaches` of the first, and returns the end of it.
float* pick_from(std::span<const ResampledAxis> axes, Reaches reaches, size_t floats, const float* input,
                 float* output) {
  const size_t inner = floats / axes.front().input;
  if (axes.size() == 1 && inner == 1) {
    const Reach* reach = reaches.data();
    size_t left = reaches.size();
    for (; left >= kLanes; left -= kLanes, reach += kLanes, output += kLanes) {
      simd::store(output,
                  Float4{input[reach[0].first], input[reach[1].first], input[reach[2].first], input[reach[3].first]});
    }
    for (; left > 0; --left, ++reach) *output++ = input[reach->first];
    return output;
  }

  const float* previous = nullptr;
  int32_t previous_index = -1;
  for (const Reach& reach : reaches) {
    const float* from = input + (reach.first * inner);
    float* start = output;
    if (axes.size() == 1) {
      output = copy_floats(from, inner, output);
    } else if (reach.first == previous_index) {
      output = copy_floats(previous, start - previous, output);
    } else {
      output = pick_from(axes.subspan(1), axes[1].reaches, inner, from, output);
    }
    previous = start;
    previous_index = reach.first;
  }
  return output;
}

}  // namespace

bool ResampledAxis::only_picks() const {
  return weights.empty() &&
         std::ranges::all_of(reaches, [](const Reach& reach) { return reach.count == 1 && reach.weight == 1; });
}

bool ResampledAxis::is_identity() const {
  int32_t index = 0;
  return reaches.size() == input && only_picks() &&
         std::ranges::all_of(reaches, [&](const Reach& reach) { return reach.first == index++; });
}

void pick(std::span<const ResampledAxis> axes, size_t outer, size_t inner, const float* input, float* output) {
  size_t read = inner;
  size_t written = inner;
  for (const ResampledAxis& axis : axes) read *= axis.input;
  for (const ResampledAxis& axis : axes.subspan(1)) written *= axis.reaches.size();
  share_outputs(axes[0], outer, 2 * kFloatCost * written, [=](size_t line, Reaches reaches, size_t done) {
    pick_from(axes, reaches, read, input + (line * read), output + (done * written));
  });
}

void resample(Blend blend, const ResampledAxis& axis, size_t outer, size_t inner, const float* input, float* output) {
  const auto run = blend == Blend::kSum ? combine_rows<Blend::kSum> : combine_rows<Blend::kMaximum>;
  const size_t outputs = axis.reaches.size();
  const uint64_t output_cost = kFloatCost * (axis.reaches[outputs / 2].count + 1);
  if (inner > 1 || outer == 1) {
    share_outputs(axis, outer, output_cost * inner, [=, &axis](size_t line, Reaches reaches, size_t done) {
      run(axis, reaches, inner, input + (line * axis.input * inner), output + (done * inner));
    });
    return;
  }

  // The axis is the innermost, so blocks of lines are transposed, to give each line a lane.
  constexpr size_t kCachedFloats = 4096;
  const size_t block = std::min(outer, std::max<size_t>(kCachedFloats / (axis.input + outputs) / kWide, 1) * kWide);
  const size_t blocks = divide_up(outer, block);
  const size_t room = block * (axis.input + outputs);
  const Buffer buffer = Buffer::of<float>(static_cast<int64_t>(room) * (blocks > 1 ? thread_count() : 1));
  auto* scratch = buffer.data<float>();
  parallel_for(blocks, 2 * kFloatCost * room, [=, &axis](size_t begin, size_t end, size_t thread) {
    float* before = scratch + (thread * room);
    float* after = before + (block * axis.input);
    for (size_t line = begin * block; begin < end; ++begin, line += block) {
      const size_t lines = std::min(block, outer - line);
      transpose(lines, axis.input, input + (line * axis.input), before);
      run(axis, axis.reaches, lines, before, after);
      transpose(outputs, lines, after, output + (line * outputs));
    }
  });
}

}  // namespace torchlet::kernels
