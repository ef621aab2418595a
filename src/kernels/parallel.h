// Shares a kernel's loop between threads, once a pool has been given.
#pragma once

#include <cstddef>
#include <cstdint>

namespace torchlet::kernels {

using Task = void (*)(void* context, size_t thread, size_t index);
/// Calls `task` for each index below `count` on a pool's threads, and returns when all have finished.
using TaskRunner = void (*)(Task task, void* context, size_t count);

/// Makes `parallel_for` use a pool of `threads` threads, the caller's included.
void use_thread_pool(size_t threads, TaskRunner runner);

/// How many threads may run a `parallel_for`, the caller's included.
size_t thread_count();

using RangeFunction = void (*)(const void* work, size_t begin, size_t end, size_t thread);
void share_ranges(size_t count, uint64_t item_cost, RangeFunction function, const void* work);

/// Calls `work(begin, end, thread)` on ranges that cover [0, count) once. `item_cost` is about how many multiply-adds
/// one item is worth: a loop that costs little, or is inside another, stays on the caller's thread. `thread` is below
/// `thread_count()`, for choosing scratch memory. `work` must not allocate, throw, or write what another range uses.
template <class Work>
void parallel_for(size_t count, uint64_t item_cost, const Work& work) {
  const RangeFunction call = [](const void* erased, size_t begin, size_t end, size_t thread) {
    // Stores cannot alias a local copy, so what it captured by value stays in registers.
    const Work own = *static_cast<const Work*>(erased);
    own(begin, end, thread);
  };
  share_ranges(count, item_cost, call, &work);
}

}  // namespace torchlet::kernels
