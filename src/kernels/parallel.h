// Shares a kernel's loop between threads. In the builds without threads, it is the plain loop.
#pragma once

#include <cstddef>
#include <cstdint>

namespace torchlet::kernels {

/// How many threads may run a `parallel_for`, the caller's included.
size_t thread_count();

#ifdef __EMSCRIPTEN_PTHREADS__
using RangeFunction = void (*)(const void* work, size_t begin, size_t end, size_t thread);
void share_ranges(size_t count, uint64_t item_cost, RangeFunction function, const void* work);
#endif

/// Calls `work(begin, end, thread)` on ranges that cover [0, count) once. `item_cost` is about how many multiply-adds
/// one item is worth: a loop that costs little, or is inside another, stays on the caller's thread. `thread` is below
/// `thread_count()`, for choosing scratch memory. `work` must not allocate, throw, or write what another range uses.
template <class Work>
void parallel_for(size_t count, [[maybe_unused]] uint64_t item_cost, const Work& work) {
#ifdef __EMSCRIPTEN_PTHREADS__
  const RangeFunction call = [](const void* erased, size_t begin, size_t end, size_t thread) {
    (*static_cast<const Work*>(erased))(begin, end, thread);
  };
  share_ranges(count, item_cost, call, &work);
#else
  if (count > 0) work(size_t{0}, count, size_t{0});
#endif
}

}  // namespace torchlet::kernels
