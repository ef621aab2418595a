#include "kernels/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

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

// Passes over a row's elements, four at a time, while none can come before `bound`.
size_t skip_beaten(const float* row, size_t at, size_t length, float bound, bool descending) {
  const simd::Float4 sign = simd::splat(descending ? 1 : -1);
  const simd::Float4 limit = sign * bound;
  while (at + simd::kLanes < length && wasm_i32x4_all_true(sign * simd::load(row + at) <= limit)) at += simd::kLanes;
  return at;
}

}  // namespace

template <class T>
void sort_lines(const Axis& axis, size_t count, bool descending, const T* input, T* values, int64_t* indices) {
  if (count == 0 || axis.lines() == 0) return;
  // Candidates collect until there is no more room. Then the best `count` stay, and the last of them bars the worse.
  constexpr size_t kLeastSlack = 4;
  const size_t room = std::min(axis.length, (2 * count) + kLeastSlack);
  const Buffer buffer = Buffer::of<Item>(2 * static_cast<int64_t>(room));
  Item* items = buffer.data<Item>();
  Item* spare = items + room;
  const uint64_t flip = descending ? UINT64_MAX : 0;
  const Axis sorted = {axis.outer, count, axis.inner};

  for (size_t line = 0; line < axis.lines(); ++line) {
    const T* from = input + axis.start_of(line);
    size_t at = 0;
    for (; at < room; ++at) items[at] = {key_of(from[at * axis.inner]) ^ flip, static_cast<uint32_t>(at)};
    sort_items(items, spare, room);

    while (at < axis.length) {
      const Item bar = items[count - 1];
      size_t held = count;
      for (; at < axis.length && held < room; ++at) {
        if constexpr (std::is_same_v<T, float>) {
          if (axis.inner == 1) at = skip_beaten(from, at, axis.length, from[bar.index], descending);
        }
        items[held] = {key_of(from[at * axis.inner]) ^ flip, static_cast<uint32_t>(at)};
        held += items[held].key < bar.key ? 1 : 0;
      }
      sort_items(items, spare, held);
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
