#include "kernels/gather.h"

#include <algorithm>
#include <cstring>

#include "kernels/block_copy.h"
#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::kVectorBytes;

// Calls `move(place, position in the list)` for every run.
template <class Move>
[[gnu::noinline]] void walk(const Places& places, size_t size, size_t run_bytes, Move move) {
  // The innermost loop should be long, so a single inner offset, which is zero, gives way to the picked ones.
  const bool has_inner = places.inner.size() != 1;
  const std::span<const uint32_t> middle = has_inner ? places.picked : places.inner;
  const std::span<const uint32_t> innermost = has_inner ? places.inner : places.picked;
  size_t position = 0;
  for (const uint32_t outer : places.outer) {
    for (const uint32_t offset : middle) {
      std::byte* base = places.data + ((outer + offset) * size);
      for (const uint32_t last : innermost) {
        move(base + (last * size), position);
        position += run_bytes;
      }
    }
  }
}

template <class Move>
[[gnu::noinline]] void walk(const IndexedElements& elements, size_t size, size_t /*run_bytes*/, Move move) {
  const size_t column_bytes = elements.column_stride * size;
  const size_t index_bytes = elements.index_stride * size;
  const size_t index_step = elements.index_step;
  const uint32_t* index = elements.indices;
  size_t position = 0;
  for (const uint32_t row : elements.rows) {
    std::byte* base = elements.data + (row * size);
    for (const size_t end = position + (elements.columns * size); position != end; position += size) {
      move(base + (*index * index_bytes), position);
      base += column_bytes;
      index += index_step;
    }
  }
}

[[clang::no_builtin("memcpy", "memmove")]] void copy_short_run(std::byte* to, const std::byte* from, size_t bytes) {
  size_t at = 0;
  for (; at + kVectorBytes <= bytes; at += kVectorBytes) wasm_v128_store(to + at, wasm_v128_load(from + at));
  if (at + sizeof(int64_t) <= bytes) {
    wasm_v128_store64_lane(to + at, wasm_v128_load64_zero(from + at), 0);
    at += sizeof(int64_t);
  }
#pragma clang loop vectorize(disable)
  for (; at < bytes; ++at) to[at] = from[at];
}

void copy_run(std::byte* to, const std::byte* from, size_t bytes) {
  if (bytes >= kLeastMemcpyBytes) {
    std::memcpy(to, from, bytes);
  } else {
    copy_short_run(to, from, bytes);
  }
}

template <class T>
[[clang::minsize]] void combine_values(Combine combine, T* target, const T* source, size_t count) {
  for (; count > 0; --count, ++target, ++source) {
    if (combine == Combine::kAdd) {
      *target = static_cast<T>(*target + *source);
    } else if (combine == Combine::kMultiply) {
      *target = static_cast<T>(*target * *source);
    } else if constexpr (!std::is_same_v<T, Complex>) {
      const bool is_nan = std::is_floating_point_v<T> && __builtin_isnan(static_cast<float>(*source));
      if (is_nan || (combine == Combine::kMax ? *source > *target : *source < *target)) *target = *source;
    }
  }
}

void combine_floats(Combine combine, float* target, const float* source, size_t count) {
  for (size_t at = 0; at < count; at += simd::kLanes) {
    const simd::Float4 old = simd::load(target + at);
    const simd::Float4 given = simd::load(source + at);
    simd::store(target + at, combine == Combine::kAdd ? old + given : simd::maximum(old, given), count - at);
  }
}

template <class Where>
void gather_runs(const Where& places, size_t run, std::byte* listed) {
  const size_t size = element_size(places.dtype);
  const size_t bytes = run * size;
  if (size == sizeof(float) && run == 1) {
    walk(places, sizeof(float), sizeof(float),
         [=](const std::byte* place, size_t at) { std::memcpy(listed + at, place, sizeof(float)); });
  } else if (bytes == 1 || bytes == sizeof(int64_t)) {
    walk(places, size, bytes, [=](const std::byte* place, size_t at) {
      if (bytes == 1) {
        listed[at] = *place;
      } else {
        std::memcpy(listed + at, place, sizeof(int64_t));
      }
    });
  } else {
    walk(places, size, bytes, [=](const std::byte* place, size_t at) { copy_run(listed + at, place, bytes); });
  }
}

template <class Where>
void scatter_runs(const Where& places, size_t run, const std::byte* listed, Combine combine) {
  const DType dtype = places.dtype;
  const size_t size = element_size(dtype);
  const size_t bytes = run * size;
  if (dtype == DType::kFloat32 && run == 1 && combine <= Combine::kAdd) {
    walk(places, sizeof(float), sizeof(float), [=](std::byte* place, size_t at) {
      float& target = *reinterpret_cast<float*>(place);
      const float given = *reinterpret_cast<const float*>(listed + at);
      target = combine == Combine::kAdd ? target + given : given;
    });
  } else {
    walk(places, size, bytes,
         [=](std::byte* place, size_t at) { combine_run(combine, dtype, place, listed + at, bytes); });
  }
}

}  // namespace

Offsets::Offsets(const Dims& shape, const Dims& strides) {
  const int64_t count = shape.product();
  Buffer::check_size(count);
  buffer_ = Buffer::of<uint32_t>(count + 1);
  uint32_t* offsets = begin();
  offsets[0] = 0;
  if (count == 0) size_ = 0;

  // Each dimension, from the last, repeats the list so far.
  for (int dim = shape.size() - 1; dim >= 0 && count > 0; --dim) {
    const auto stride = static_cast<uint32_t>(strides[dim]);
    const size_t block = size_;
    size_ *= static_cast<size_t>(shape[dim]);
    if (block == 1) {
      for (size_t at = 1, end = size_; at < end; ++at) offsets[at] = at * stride;
    } else {
      for (size_t at = block, end = size_, shift = stride; at < end; at += block, shift += stride) {
        for (size_t inner = 0; inner < block; ++inner) offsets[at + inner] = offsets[inner] + shift;
      }
    }
  }
}

void combine_run(Combine combine, DType dtype, std::byte* target, const std::byte* source, size_t bytes) {
  if (combine == Combine::kReplace) {
    copy_run(target, source, bytes);
  } else if (dtype == DType::kFloat32 && bytes >= kVectorBytes &&
             (combine == Combine::kAdd || combine == Combine::kMax)) {
    combine_floats(combine, reinterpret_cast<float*>(target), reinterpret_cast<const float*>(source),
                   bytes / sizeof(float));
  } else {
    visit_dtype(dtype, [&]<class T>(T) {
      combine_values(combine, reinterpret_cast<T*>(target), reinterpret_cast<const T*>(source), bytes / sizeof(T));
    });
  }
}

bool are_in_range(std::span<const int64_t> indices, int64_t size) {
  // As unsigned words: the largest low half, and the largest high half.
  v128_t largest = indices.size() % 2 == 0 ? v128_t{} : wasm_v128_load64_zero(&indices.back());
  for (size_t at = 0; at + 1 < indices.size(); at += 2) largest = wasm_u32x4_max(largest, wasm_v128_load(&indices[at]));
  const auto bound = static_cast<uint64_t>(std::min(size, int64_t{1} << 32));
  return wasm_u64x2_extract_lane(largest, 0) < bound && wasm_u64x2_extract_lane(largest, 1) < bound;
}

void gather(const Places& places, std::byte* listed) { gather_runs(places, places.run, listed); }

void gather(const IndexedElements& elements, std::byte* listed) { gather_runs(elements, 1, listed); }

void scatter(const Places& places, const std::byte* listed, Combine combine) {
  scatter_runs(places, places.run, listed, combine);
}

void scatter(const IndexedElements& elements, const std::byte* listed, Combine combine) {
  scatter_runs(elements, 1, listed, combine);
}

}  // namespace torchlet::kernels
