// Runs pthreadpool on the workers that `web/threads.ts` starts.
//
// Only kernels run there, and they neither allocate nor throw. So the C library stays the one without locks, and the
// pool needs just three things from the system: a way to start a thread, to sleep, and to wake.
#include <pthread.h>
#include <pthreadpool.h>

#include <array>

#include "bindings/threads.gen.h"
#include "kernels/parallel.h"

namespace torchlet::bindings {

// With these inlined into the start of a worker, Node 20's baseline compiler lost the wake-up.
extern "C" [[gnu::noinline]] int torchlet_futex_wait(int* address, int value, double timeout);
extern "C" [[gnu::noinline]] int torchlet_futex_wake(int* address, unsigned count);

namespace {

constexpr size_t kStackBytes = size_t{256} << 10;
constexpr int64_t kForever = -1;

struct Worker {
  int has_routine;
  void* (*routine)(void*);
  void* argument;
  alignas(16) std::array<std::byte, kStackBytes> stack;
};

// They last as long as the instance.
std::span<Worker> workers;
size_t started_workers = 0;
pthreadpool_t thread_pool = nullptr;
bool can_caller_sleep = false;

bool is_on_worker() {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return frame - reinterpret_cast<uintptr_t>(workers.data()) < workers.size_bytes();
}

[[gnu::noinline]] void run_routine(Worker& worker) {
  while (__atomic_load_n(&worker.has_routine, __ATOMIC_ACQUIRE) == 0) torchlet_futex_wait(&worker.has_routine, 0, 0);
  worker.routine(worker.argument);
}

// A worker's instance starts with the caller's stack pointer, so this function must use no stack.
void enter_worker(size_t index) {
  Worker& worker = workers[index];
  __asm__ volatile(
      ".globaltype __stack_pointer, i32\n"
      "local.get %0\n"
      "global.set __stack_pointer"
      :
      : "r"(worker.stack.data() + kStackBytes));
  run_routine(worker);
}

}  // namespace

extern "C" {

int torchlet_start_thread(pthread_t* /*thread*/, const pthread_attr_t* /*attributes*/, void* (*routine)(void*),
                          void* argument) {
  Worker& worker = workers[started_workers++];
  worker.routine = routine;
  worker.argument = argument;
  __atomic_store_n(&worker.has_routine, 1, __ATOMIC_RELEASE);
  torchlet_futex_wake(&worker.has_routine, 1);
  return 0;
}

// The pool checks the word again afterwards, so returning at once makes a thread that may not sleep spin instead.
int torchlet_futex_wait(int* address, int value, double /*timeout*/) {
  if (can_caller_sleep || is_on_worker()) __builtin_wasm_memory_atomic_wait32(address, value, kForever);
  return 0;
}

int torchlet_futex_wake(int* address, unsigned count) {
  return static_cast<int>(__builtin_wasm_memory_atomic_notify(address, count));
}
}

/// Makes room for `count` workers, and gives the table index of the function that each then calls with its number.
TORCHLET_OP("_prepare_workers(int count) -> int")
int64_t prepare_workers(int64_t count) {
  workers = {static_cast<Worker*>(pool::allocate(count * sizeof(Worker))), static_cast<size_t>(count)};
  for (Worker& worker : workers) worker.has_routine = 0;
  return reinterpret_cast<uintptr_t>(&enter_worker);
}

/// Returns when every worker has joined the pool.
TORCHLET_OP("_start_pool(bool can_sleep) -> ()")
void start_pool(bool can_sleep) {
  can_caller_sleep = can_sleep;
  thread_pool = pthreadpool_create(workers.size() + 1);
  if (thread_pool == nullptr) fail<ErrorKind::kRange>("out of memory: could not start the threads");
  kernels::use_thread_pool(workers.size() + 1, [](kernels::Task task, void* context, size_t count) {
    pthreadpool_parallelize_1d_with_thread(thread_pool, task, context, count, 0);
  });
}

TORCHLET_OP("_count_threads() -> int")
int64_t count_threads() { return kernels::thread_count(); }

}  // namespace torchlet::bindings
