// Linked into the sanitized package, ahead of Emscripten's own code.
/* global Module */

// ASan's shadow takes the first eighth of the address space, so the package's first memory is too small.
const SANITIZED_PAGES = (704 << 20) >>> 16;
Module['wasmMemory'].grow(SANITIZED_PAGES);

// How tests reach the exports of `allocations.cpp`.
globalThis.sanitized_instance = Module;
