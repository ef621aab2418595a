// The allocator behind tensors and their bookkeeping. It recycles blocks, so a steady `forward` calls no malloc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace torchlet {

namespace pool {

/// Returns a 16-byte aligned block, or throws an out-of-memory `Error`.
void* allocate(size_t bytes);
/// Takes back a block. `bytes` is what it was allocated with.
void release(void* block, size_t bytes) noexcept;

/// Keeps the large blocks that one kind of work frees, for its next run. The pool itself keeps only the last few.
class Recycler {
 public:
  /// While one of these lives, large blocks come from the recycler and go back to it.
  class Use {
   public:
    explicit Use(Recycler& own);
    ~Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

   private:
    Recycler* outer_;
  };

  Recycler() = default;
  Recycler(const Recycler&) = delete;
  Recycler& operator=(const Recycler&) = delete;
  ~Recycler() { free_older_than(UINT64_MAX); }

  void* take(size_t bytes);
  void give(void* block, size_t bytes);
  void free_older_than(uint64_t run);

 private:
  struct Block {
    Block* next;
    size_t bytes;
    uint64_t run;
  };

  Block* blocks_ = nullptr;
  uint64_t run_ = 0;
};

template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class Other>
  Allocator(const Allocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(pool::allocate(count * sizeof(T))); }
  void deallocate(T* block, size_t count) noexcept { pool::release(static_cast<void*>(block), count * sizeof(T)); }
  bool operator==(const Allocator&) const = default;
};

}  // namespace pool

template <class T>
using Vector = std::vector<T, pool::Allocator<T>>;

/// Uninitialised bytes. SIMD code may read, but not write, up to `kSpareBytes` past the end.
class Buffer {
 public:
  static constexpr size_t kSpareBytes = 16;
  static constexpr int64_t kMaxBytes = (int64_t{1} << 31) - 1024;

  Buffer() = default;
  /// Throws if `bytes` is past `kMaxBytes` or memory has run out.
  explicit Buffer(int64_t bytes);
  Buffer(Buffer&& other) noexcept : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Buffer();

  /// Throws if no buffer could be this large.
  static void check_size(int64_t bytes);

  template <class T>
  static Buffer of(int64_t count) {
    return Buffer(count * static_cast<int64_t>(sizeof(T)));
  }

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(data_);
  }
  size_t size() const { return size_; }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace torchlet
