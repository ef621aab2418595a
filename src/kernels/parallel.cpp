#include "kernels/parallel.h"

#include <algorithm>

namespace torchlet::kernels {
namespace {

// About 7 µs of arithmetic. With less, handing a range over and fetching its data from another core's cache costs more.
constexpr uint64_t kLeastRangeCost = 200'000;
// More ranges than threads, so that a thread that is held up leaves its last ones to the others.
constexpr size_t kRangesPerThread = 4;

size_t pool_threads = 1;
// Null while a loop is being shared, which keeps the loops inside it on their own threads.
TaskRunner pool_runner = nullptr;

struct SharedLoop {
  RangeFunction function;
  const void* work;
  uint64_t count;
  size_t ranges;
};

void run_range(void* context, size_t thread, size_t range) {
  const SharedLoop& loop = *static_cast<const SharedLoop*>(context);
  loop.function(loop.work, loop.count * range / loop.ranges, loop.count * (range + 1) / loop.ranges, thread);
}

}  // namespace

void use_thread_pool(size_t threads, TaskRunner runner) {
  pool_threads = threads;
  pool_runner = runner;
}

size_t thread_count() { return pool_threads; }

void share_ranges(size_t count, uint64_t item_cost, RangeFunction function, const void* work) {
  const TaskRunner runner = pool_runner;
  const uint64_t worthwhile = runner == nullptr ? 1 : std::min<uint64_t>(count * item_cost / kLeastRangeCost, count);
  if (worthwhile <= 1) {
    if (count > 0) function(work, 0, count, 0);
    return;
  }

  // Each thread gets as many ranges as the others.
  const size_t per_thread = std::min<uint64_t>(worthwhile / pool_threads, kRangesPerThread);
  SharedLoop loop{function, work, count, per_thread > 0 ? per_thread * pool_threads : static_cast<size_t>(worthwhile)};
  pool_runner = nullptr;
  runner(run_range, &loop, loop.ranges);
  pool_runner = runner;
}

}  // namespace torchlet::kernels
