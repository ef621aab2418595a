// Stands between the sanitized build and its allocator, so that a test can make chosen allocations fail.
// The linker sends each call of `name` to `__wrap_name`, and each call of `__real_name` to `name`.
#include <emscripten/emscripten.h>
#include <sanitizer/allocator_interface.h>

#include <cerrno>
#include <cstddef>
#include <new>

namespace {

int successes_left = 0;
int failures_left = 0;
int failures_made = 0;

bool may_allocate() {
  if (failures_left == 0 || successes_left-- > 0) return true;
  --failures_left;
  ++failures_made;
  errno = ENOMEM;
  return false;
}

}  // namespace

extern "C" {

/// Lets `successes` allocations through, and then fails `failures`. Gives how many failed since the last call.
EMSCRIPTEN_KEEPALIVE int fail_allocations(int successes, int failures) {
  const int made = failures_made;
  successes_left = successes;
  failures_left = failures;
  failures_made = 0;
  return made;
}

EMSCRIPTEN_KEEPALIVE size_t allocated_bytes() { return __sanitizer_get_current_allocated_bytes(); }

void* __real_malloc(size_t bytes);
void* __real_calloc(size_t count, size_t bytes);
void* __real_realloc(void* block, size_t bytes);
void* __real_aligned_alloc(size_t alignment, size_t bytes);
int __real_posix_memalign(void** block, size_t alignment, size_t bytes);

void* __wrap_malloc(size_t bytes) { return may_allocate() ? __real_malloc(bytes) : nullptr; }

void* __wrap_calloc(size_t count, size_t bytes) { return may_allocate() ? __real_calloc(count, bytes) : nullptr; }

void* __wrap_realloc(void* block, size_t bytes) { return may_allocate() ? __real_realloc(block, bytes) : nullptr; }

void* __wrap_aligned_alloc(size_t alignment, size_t bytes) {
  return may_allocate() ? __real_aligned_alloc(alignment, bytes) : nullptr;
}

int __wrap_posix_memalign(void** block, size_t alignment, size_t bytes) {
  return may_allocate() ? __real_posix_memalign(block, alignment, bytes) : ENOMEM;
}

// `new` and `new[]`. ASan's own end the program where the product's throw.
void* __wrap__Znwm(size_t bytes) {
  void* block = __wrap_malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void* __wrap__Znam(size_t bytes) { return __wrap__Znwm(bytes); }
}
