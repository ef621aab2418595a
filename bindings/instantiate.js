// Linked ahead of Emscripten's own code. Its `instantiateWasm` hook is asynchronous even in a synchronous build, and an
// AudioWorklet must start at once from a compiled module, so this replaces the two functions that would fetch one.
/* global Module, findWasmBinary:writable, instantiateSync:writable */
/* exported findWasmBinary, instantiateSync */
findWasmBinary = () => '';
instantiateSync = (_, imports) => [new WebAssembly.Instance(Module['compiled'], imports)];
