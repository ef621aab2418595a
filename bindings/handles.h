// The integers by which JavaScript refers to tensors and modules.
#pragma once

#include <cstdint>
#include <vector>

#include "nn/module.h"

namespace torchlet::bindings {

/// A handle is a position and a generation, so that a stale one is an error. It is positive and fits 30 bits, which
/// JavaScript engines keep unboxed. `web/handle.ts` reads the position.
template <class T>
class HandleTable {
 public:
  int32_t add(T object) {
    if (first_free_ == kNone) grow();
    Entry& entry = entries_[first_free_];
    first_free_ = entry.next_free;
    entry.object = std::move(object);
    return entry.handle;
  }

  T& at(int32_t handle) {
    const auto position = static_cast<size_t>(handle % kPositions);
    TORCHLET_CHECK(position < entries_.size() && entries_[position].handle == handle, "handle {} is stale", handle);
    return entries_[position].object;
  }

  T remove(int32_t handle) {
    T object = std::exchange(at(handle), T());
    Entry& entry = entries_[handle % kPositions];
    entry.handle = handle + kPositions < kLimit ? handle + kPositions : kPositions + (handle % kPositions);
    entry.next_free = std::exchange(first_free_, handle % kPositions);
    return object;
  }

 private:
  static constexpr int32_t kPositions = 1 << 22;
  static constexpr int32_t kLimit = 1 << 30;
  static constexpr int32_t kNone = -1;

  struct Entry {
    T object;
    int32_t handle;
    int32_t next_free;
  };

  [[gnu::noinline]] void grow() {
    const auto position = static_cast<int32_t>(entries_.size());
    if (position == kPositions)
      fail<ErrorKind::kRange>("at most {} tensors or modules can be in use at once", kPositions);
    entries_.push_back({T(), kPositions + position, kNone});
    first_free_ = position;
  }

  std::vector<Entry> entries_;
  int32_t first_free_ = kNone;
};

/// What to do with a tensor that JavaScript or a module already has.
enum class Identity : uint8_t {
  /// Give a new tensor on the same storage, which can be freed on its own.
  kFresh,
  /// Give that very tensor: `model.weight === model.weight`.
  kShared,
};

int32_t export_tensor(Tensor tensor, Identity identity);
const Tensor& tensor_at(int32_t handle);
void release_tensor(int32_t handle);

int32_t export_module(const nn::ModulePtr& module);
const nn::ModulePtr& module_at(int32_t handle);
void release_module(int32_t handle);

}  // namespace torchlet::bindings
