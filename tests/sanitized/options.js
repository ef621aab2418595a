// The sanitizers' settings, linked ahead of Emscripten's own code. The environment's come last, and win.
/* global Module */
Module['ASAN_OPTIONS'] = [
  'allocator_may_return_null=1',
  // Stack traces are taken in JavaScript, which is too slow to do at each allocation.
  'malloc_context_size=0',
  // Memory that is read before it is written holds NaN, or -1.
  'malloc_fill_byte=255',
  'max_malloc_fill_size=1048576',
  // `allocations.cpp` makes `new` a `malloc`.
  'alloc_dealloc_mismatch=0',
  'new_delete_type_mismatch=0',
  'quarantine_size_mb=32',
  globalThis.process.env.ASAN_OPTIONS ?? '',
].join(':');
Module['UBSAN_OPTIONS'] = `halt_on_error=1:${globalThis.process.env.UBSAN_OPTIONS ?? ''}`;
