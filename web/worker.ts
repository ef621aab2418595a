// A thread of the pool: a second instance of the wasm file, on the same memory. `threads.ts` starts it.
import { node_module } from './node.js';

/** The first message makes the instance, and the second enters the pool for good. Each is answered with null. */
export type Order = { compiled: WebAssembly.Module; memory: WebAssembly.Memory } | { entry: number; index: number };

const port = (node_module('node:worker_threads')?.parentPort ?? globalThis) as unknown as MessagePort;
let functions: WebAssembly.Table;

function refuse_call(): never {
  throw new Error('a kernel called out of wasm on a worker');
}

port.addEventListener('message', ({ data: order }: MessageEvent<Order>) => {
  if ('entry' in order) {
    port.postMessage(null);
    (functions.get(order.entry) as (index: number) => void)(order.index);
    return;
  }

  const imports: Record<string, WebAssembly.ModuleImports> = {};
  for (const { module, name, kind } of WebAssembly.Module.imports(order.compiled)) {
    (imports[module] ??= {})[name] = kind === 'memory' ? order.memory : refuse_call;
  }
  const { exports } = new WebAssembly.Instance(order.compiled, imports);
  functions = Object.values(exports).find((item) => item instanceof WebAssembly.Table)!;
  port.postMessage(null);
});
