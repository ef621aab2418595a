#include "tensor/pool.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "tensor/error.h"

namespace torchlet {

namespace pool {
namespace {

// A block that is used again would hide a stale pointer, and one that is rounded up an overflow.
constexpr bool kIsSanitized = __has_feature(address_sanitizer);
constexpr size_t kAlignment = 16;
// Beyond this size malloc's time is lost in the work done on the block, and rounding up would waste real memory.
constexpr size_t kLargestPooled = size_t{16} << 10;
constexpr size_t kMostIdleBytes = size_t{4} << 20;

struct IdleBlock {
  IdleBlock* next;
};

// Blocks are multiples of 16 bytes, with one list for each size.
std::array<IdleBlock*, (kLargestPooled / kAlignment) + 1> idle_blocks;
size_t idle_bytes = 0;
Recycler* recycler = nullptr;

// The large blocks freed lately outside any recycler's work, such as its results. They go as soon as malloc is needed.
constexpr size_t kMostSpareBlocks = 16;
constexpr size_t kMostSpareBytes = size_t{64} << 20;
[[clang::no_destroy]] Recycler spares;
size_t spare_blocks = 0;
size_t spare_total = 0;

void free_spares() {
  spares.free_older_than(UINT64_MAX);
  spare_blocks = spare_total = 0;
}

void* take_spare(size_t bytes) {
  void* block = spares.take(bytes);
  if (block == nullptr) {
    free_spares();
  } else {
    --spare_blocks;
    spare_total -= bytes;
  }
  return block;
}

size_t size_class(size_t bytes) { return (bytes + kAlignment - 1) / kAlignment; }

void free_idle_blocks() {
  for (IdleBlock*& list : idle_blocks) {
    while (list != nullptr) std::free(std::exchange(list, list->next));
  }
  idle_bytes = 0;
}

void* ask_system(size_t bytes) {
  void* block = nullptr;
  const size_t rounded = std::max<size_t>(size_class(bytes), 1) * kAlignment;
  return posix_memalign(&block, kAlignment, kIsSanitized ? bytes : rounded) == 0 ? block : nullptr;
}

[[gnu::noinline]] void* allocate_fresh(size_t bytes) {
  void* block = recycler != nullptr && bytes > kLargestPooled ? recycler->take(bytes) : nullptr;
  if (block == nullptr) block = take_spare(bytes);
  if (block == nullptr) block = ask_system(bytes);
  if (block == nullptr) {
    if (recycler != nullptr) recycler->free_older_than(UINT64_MAX);
    free_idle_blocks();
    block = ask_system(bytes);
  }
  if (block == nullptr) fail<ErrorKind::kRange>("out of memory: could not allocate {} bytes", bytes);
  return block;
}

[[gnu::noinline]] void release_for_good(void* block, size_t bytes) {
  if (recycler != nullptr && bytes > kLargestPooled) {
    recycler->give(block, bytes);
    return;
  }

  // Starting afresh keeps sizes that are no longer in use from holding the whole allowance.
  if (bytes <= kLargestPooled) {
    std::free(block);
    free_idle_blocks();
    return;
  }
  spares.give(block, bytes);
  spare_total += bytes;
  if (++spare_blocks > kMostSpareBlocks || spare_total > kMostSpareBytes) free_spares();
}

}  // namespace

Recycler::Use::Use(Recycler& own) : outer_(std::exchange(recycler, &own)) { ++own.run_; }

// A block that a whole run did not need was for other shapes.
Recycler::Use::~Use() {
  recycler->free_older_than(recycler->run_);
  recycler = outer_;
}

// The latest of that size, which is the likeliest to be in cache.
void* Recycler::take(size_t bytes) {
  for (Block** link = &blocks_; *link != nullptr; link = &(*link)->next) {
    if ((*link)->bytes == bytes) return std::exchange(*link, (*link)->next);
  }
  return nullptr;
}

void Recycler::give(void* block, size_t bytes) { blocks_ = new (block) Block{blocks_, bytes, run_}; }

void Recycler::free_older_than(uint64_t run) {
  Block** link = &blocks_;
  while (*link != nullptr && (*link)->run >= run) link = &(*link)->next;
  while (*link != nullptr) std::free(std::exchange(*link, (*link)->next));
}

void* allocate(size_t bytes) {
  if (bytes <= kLargestPooled) {
    IdleBlock*& list = idle_blocks[size_class(bytes)];
    if (list != nullptr) {
      idle_bytes -= size_class(bytes) * kAlignment;
      return std::exchange(list, list->next);
    }
  }
  return allocate_fresh(bytes);
}

void release(void* block, size_t bytes) noexcept {
  if (kIsSanitized) {
    std::free(block);
    return;
  }
  if (bytes > kLargestPooled || idle_bytes > kMostIdleBytes) {
    release_for_good(block, bytes);
    return;
  }
  IdleBlock*& list = idle_blocks[size_class(bytes)];
  list = new (block) IdleBlock{list};
  idle_bytes += size_class(bytes) * kAlignment;
}

}  // namespace pool

namespace {

// AddressSanitizer cannot allow a read and forbid a write, so its build checks these bytes for itself. As floats, they
// are NaN, which shows if they reach a result.
constexpr std::byte kUnwritten{0xff};

std::span<std::byte> spare_bytes(const Buffer& buffer) { return {buffer.data() + buffer.size(), Buffer::kSpareBytes}; }

}  // namespace

void Buffer::check_size(int64_t bytes) {
  if (bytes < 0 || bytes > kMaxBytes) {
    fail<ErrorKind::kRange>("out of memory: one allocation holds at most {} bytes, needed {}", kMaxBytes, bytes);
  }
}

Buffer::Buffer(int64_t bytes) : size_(static_cast<size_t>(bytes)) {
  check_size(bytes);
  data_ = pool::allocate(size_ + kSpareBytes);
  if (pool::kIsSanitized) std::ranges::fill(spare_bytes(*this), kUnwritten);
}

Buffer::~Buffer() {
  if (data_ == nullptr) return;
  if (pool::kIsSanitized && std::ranges::count(spare_bytes(*this), kUnwritten) != kSpareBytes) std::abort();
  pool::release(data_, size_ + kSpareBytes);
}

}  // namespace torchlet
