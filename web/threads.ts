// Starts the workers that `bindings/threads.cpp` makes a pool of.
import type * as WorkerThreads from 'node:worker_threads';

import { file_path, locate } from './fetching.js';
import * as host from './generated/host.js';
import { node_module } from './node.js';
import type { Order } from './worker.js';

interface Thread {
  /** Settles when the worker has answered. */
  ask(order: Order): Promise<unknown>;
  terminate(): unknown;
  /** Lets Node exit while the worker lives. */
  unref?(): void;
}

/** Browsers share memory only on a cross-origin isolated page, and a worklet cannot start workers. */
export const can_use_threads = (): boolean =>
  node_module('node:worker_threads') !== undefined || (typeof Worker === 'function' && globalThis.crossOriginIsolated);

function start_node_thread(threads: typeof WorkerThreads): Thread {
  // The process's own flags, such as --input-type, are not for this file.
  const worker = new threads.Worker(file_path(locate(new URL('./worker.js', import.meta.url)))!, { execArgv: [] });
  return {
    ask: (order) =>
      new Promise((resolve, reject) => {
        worker.once('message', resolve).once('error', reject).postMessage(order);
      }),
    terminate: () => worker.terminate(),
    unref: () => {
      worker.unref();
    },
  };
}

function start_web_thread(): Thread {
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  return {
    ask: (order) =>
      new Promise((resolve, reject) => {
        worker.onmessage = resolve;
        worker.onerror = (event) => {
          const hint = "worker.js did not load. It needs the page's origin and its cross-origin isolation headers";
          reject(new Error(event.message || hint));
        };
        worker.postMessage(order);
      }),
    terminate: () => {
      worker.terminate();
    },
  };
}

/** A page's own thread is not allowed to wait, and spins. */
const can_sleep = (): boolean => typeof document === 'undefined';

/** Starts `count` workers, and calls `start_own_instance` at the moment when that is safe. */
export async function start_workers(
  count: number,
  compiled: WebAssembly.Module,
  memory: WebAssembly.Memory,
  start_own_instance: () => boolean,
): Promise<void> {
  const threads: Thread[] = [];
  let is_running = false;
  try {
    const node = node_module('node:worker_threads');
    while (threads.length < count) threads.push(node ? start_node_thread(node) : start_web_thread());

    // Making an instance resets the program's static data, so every worker does that before anything has run.
    await Promise.all(threads.map((thread) => thread.ask({ compiled, memory })));
    if (!start_own_instance()) return;

    const entry = host._prepare_workers(count);
    await Promise.all(threads.map((thread, index) => thread.ask({ entry, index })));
    host._start_pool(can_sleep());
    is_running = true;
  } catch (cause) {
    throw new Error(`init: could not start ${count + 1} threads: ${(cause as Error).message}`, { cause });
  } finally {
    for (const thread of threads) {
      if (is_running) thread.unref?.();
      else thread.terminate();
    }
  }
}
