// Reaches Node's own modules without an import that bundlers would try to resolve.
import type * as FileSystem from 'node:fs';
import type * as Modules from 'node:module';
import type * as V8 from 'node:v8';
import type * as WorkerThreads from 'node:worker_threads';

interface NodeModules {
  'node:fs': typeof FileSystem;
  'node:module': typeof Modules;
  'node:v8': typeof V8;
  'node:worker_threads': typeof WorkerThreads;
}

/** Gives undefined in a browser. */
export const node_module = <Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined =>
  (globalThis as Partial<typeof globalThis>).process?.getBuiltinModule?.(name) as NodeModules[Name] | undefined;
