// `Module.dispose`. It needs no memory, so that it is a way out when there is none.
import { may_search_modules } from './ballast.js';
import { Freed, resident_with } from './handle.js';
import type { Module } from './module.js';
import { detach_state, STATE } from './module_state.js';
import { free } from './residency.js';
import { core } from './runtime.js';
import { sync_fields, sync_tree } from './slots.js';
import { for_each_user_module, forget_cost } from './survivors.js';

/** C++ spares what other modules have, but learns of a field only when it is told. */
function sync_holders(root: Module): void {
  const modules = sync_tree(root, sync_if_possible);
  if (root[STATE].slots.size === 0 || !may_search_modules()) return;
  for_each_user_module((module) => {
    if (!modules.has(module as Module)) sync_if_possible(module as Module);
  });
}

function sync_if_possible(module: Module): void {
  try {
    sync_fields(module);
  } catch {
    // A field holds something freed, or memory is full. What is not registered is freed once it is dropped.
  }
}

export function dispose_module(module: Module): void {
  if (module[STATE].handle === 0) return;
  sync_holders(module);
  core.dispose_module(module[STATE].handle);
  forget_cost();
}

/** C++ calls this for each module that it disposes, and with the negated handle of each tensor that only they had. */
export function on_disposed(handle: number): void {
  if (handle > 0) detach_state(handle);
  else free(resident_with(-handle)!, Freed.with_module);
}
