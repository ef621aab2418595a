#include "kernels/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "kernels/reduce.h"
#include "kernels/simd.h"
#include "tensor/pool.h"

namespace torchlet::kernels {
namespace {

// Every dtype and direction sorts as unsigned keys, ascending.
struct Item {
  uint64_t key;
  uint32_t index;
};

uint64_t key_of(int64_t value) { return static_cast<uint64_t>(value) ^ (uint64_t{1} << 63U); }

uint64_t key_of(float value) {
  constexpr uint32_t kSign = 1U << 31U;
  const auto bits = std::bit_cast<int32_t>(value + 0.0F);  // The addition makes -0 into 0.
  return value == value ? static_cast<uint32_t>(bits) ^ (static_cast<uint32_t>(bits >> 31) | kSign) : UINT32_MAX;
}

void insertion_sort(Item* items, size_t count) {
  for (size_t next = 1; next < count; ++next) {
    const Item item = items[next];
    size_t place = next;
    for (; place > 0 && items[place - 1].key > item.key; --place) items[place] = items[place - 1];
    items[place] = item;
  }
}

// A stable sort, by one byte at a time from the lowest. The result ends in `items`, which may swap with `spare`.
void sort_items(Item*& items, Item*& spare, size_t count) {
  constexpr size_t kFew = 40;
  if (count <= kFew) {
    insertion_sort(items, count);
    return;
  }

  constexpr unsigned kDigitBits = 8;
  uint64_t differing = 0;
  for (size_t i = 1; i < count; ++i) differing |= items[i].key ^ items[0].key;
  for (unsigned shift = 0; differing != 0; shift += kDigitBits, differing >>= kDigitBits) {
    if (static_cast<uint8_t>(differing) == 0) continue;
    const auto digit = [=](const Item& item) { return static_cast<uint8_t>(item.key >> shift); };
    std::array<uint32_t, 1U << kDigitBits> starts{};
    for (const Item& item : std::span(items, count)) ++starts[digit(item)];
    uint32_t total = 0;
    for (uint32_t& start : starts) total += std::exchange(start, total);
    for (const Item& item : std::span(items, count)) spare[starts[digit(item)]++] = item;
    std::swap(items, spare);
  }
}

constexpr size_t kLongestShortLine = 64;

// An insertion sort with a line in each lane, and next to no branches.
void sort_side_by_side(const Axis& axis, size_t count, bool descending, const float* input, float* values,
                       int64_t* indices) {
  using simd::Int4;
  using simd::kLanes;
  const auto [outer, length, inner] = axis;
  const size_t lines = axis.lines();
  const Int4 flip = Int4{} - (descending ? 1 : 0);
  std::array<Int4, kLongestShortLine> keys;
  std::array<Int4, kLongestShortLine> places;

  for (size_t first = 0; first < lines; first += kLanes) {
    const auto line = [&](size_t lane) { return input + axis.start_of(std::min(first + lane, lines - 1)); };
    const std::array<const float*, kLanes> from = {line(0), line(1), line(2), line(3)};
    for (size_t at = 0, offset = 0; at < length; ++at, offset += inner) {
      const simd::Float4 x = simd::Float4{from[0][offset], from[1][offset], from[2][offset], from[3][offset]} + 0.0F;
      const Int4 ordered = simd::bits_of(x) ^ ((simd::bits_of(x) >> 31) & INT32_MAX);
      const Int4 key = (simd::is_nan(x) ? INT32_MAX : ordered) ^ flip;
      if (at >= count && !simd::any_lane(key < keys[count - 1])) continue;

      // The new element takes the place of the first that it beats, and those after move along.
      Int4 moving_key = key;
      Int4 moving_place = Int4{} + static_cast<int32_t>(at);
      for (size_t rank = 0; rank < std::min(at, count); ++rank) {
        const Int4 held = keys[rank];
        const Int4 change = (places[rank] ^ moving_place) & (key < held);
        places[rank] ^= change;
        moving_place ^= change;
        keys[rank] = __builtin_elementwise_min(held, moving_key);
        moving_key = __builtin_elementwise_max(held, moving_key);
      }
      if (at >= count) continue;
      keys[at] = moving_key;
      places[at] = moving_place;
    }

    for (size_t lane = 0; lane < std::min(kLanes, lines - first); ++lane) {
      for (size_t rank = 0, to = Axis{outer, count, inner}.start_of(first + lane); rank < count; ++rank, to += inner) {
        const int32_t place = reinterpret_cast<const int32_t*>(&places[rank])[lane];
        values[to] = from[lane][place * inner];
        indices[to] = place;
      }
    }
  }
}

// A value that `count` of a row's elements reach: the worst of the best in each of that many parts. Or else NaN.
float reachable_bound(const float* row, size_t length, size_t count, bool descending, float* scratch) {
  float bound = 0;
  reduce(descending ? Fold::kLargest : Fold::kSmallest, {count, length / count, 1}, row, scratch);
  reduce(descending ? Fold::kSmallest : Fold::kLargest, {1, count, 1}, scratch, &bound);
  return bound;
}

// Passes over a row's elements, four at a time, while they would come after `bound`.
size_t skip_beaten(const float* row, size_t at, size_t length, float bound, bool descending) {
  constexpr unsigned kAllLanes = 0b1111;
  const simd::Float4 sign = simd::splat(descending ? 1 : -1);
  const simd::Float4 limit = sign * bound;
  for (; at + simd::kLanes < length; at += simd::kLanes) {
    const unsigned beaten = wasm_i32x4_bitmask(sign * simd::load(row + at) < limit);
    if (beaten != kAllLanes) return at + std::countr_one(beaten);
  }
  return at;
}

}  // namespace

bool sorts_side_by_side(const Axis& axis, size_t count) {
  constexpr size_t kFew = 16;
  constexpr size_t kLongRow = 256;
  return axis.length <= kLongestShortLine ||
         (count <= kFew && axis.lines() >= simd::kLanes && (axis.inner > 1 || axis.length <= kLongRow));
}

template <class T>
void sort_lines(const Axis& axis, size_t count, bool descending, const T* input, T* values, int64_t* indices) {
  if (count == 0 || axis.lines() == 0) return;
  if constexpr (std::is_same_v<T, float>) {
    if (sorts_side_by_side(axis, count)) return sort_side_by_side(axis, count, descending, input, values, indices);
  }

  // Candidates collect until there is no more room. Then the best `count` stay, and the last of them bars the worse.
  constexpr size_t kLeastSlack = 16;
  const size_t room = std::min(axis.length, ((count > kLeastSlack ? 6 : 2) * count) + kLeastSlack);
  const Buffer buffer = Buffer::of<Item>(2 * static_cast<int64_t>(room));
  Item* items = buffer.data<Item>();
  Item* spare = items + room;
  const uint64_t flip = descending ? UINT64_MAX : 0;
  constexpr size_t kSparse = 8;
  constexpr size_t kVerySparse = 32;
  const bool is_bounded = std::is_same_v<T, float> && axis.inner == 1 && count <= axis.length / kSparse;
  const bool skips = is_bounded && count <= axis.length / kVerySparse;
  const Axis sorted = {axis.outer, count, axis.inner};

  for (size_t line = 0; line < axis.lines(); ++line) {
    const T* from = input + axis.start_of(line);
    const auto* floats = reinterpret_cast<const float*>(from);
    float bound =
        is_bounded ? reachable_bound(floats, axis.length, count, descending, reinterpret_cast<float*>(spare)) : 0;
    uint64_t last_admitted = is_bounded && bound == bound ? key_of(bound) ^ flip : UINT64_MAX;

    for (size_t at = 0, held = 0; at < axis.length; held = count) {
      for (; at < axis.length && held < room; ++at) {
        if (skips) at = skip_beaten(floats, at, axis.length, bound, descending);
        items[held] = {key_of(from[at * axis.inner]) ^ flip, static_cast<uint32_t>(at)};
        held += items[held].key <= last_admitted ? 1 : 0;
      }
      sort_items(items, spare, held);
      last_admitted = items[count - 1].key - 1;
      if (skips) bound = floats[items[count - 1].index];
    }

    for (size_t i = 0, to = sorted.start_of(line); i < count; ++i, to += axis.inner) {
      values[to] = from[items[i].index * axis.inner];
      indices[to] = items[i].index;
    }
  }
}

template void sort_lines(const Axis&, size_t, bool, const float*, float*, int64_t*);
template void sort_lines(const Axis&, size_t, bool, const int64_t*, int64_t*, int64_t*);

}  // namespace torchlet::kernels
