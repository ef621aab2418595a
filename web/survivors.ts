// Searches for the tensors that outlive a scope: in its result, its arguments, and any module's public fields.
import { may_search_modules } from './ballast.js';
import { Handle } from './handle.js';
import { type ModuleState, STATE, type Stateful } from './module_state.js';

/** Every module of a user's own class. Built-in ones have no fields of their own, and are reached through these. */
let user_modules: WeakRef<Stateful>[] = [];

/** Marks what the current search has found. */
export let search = 0;
/** The work that the last search of all modules took, in units of about 10 ns. */
export let modules_cost = 0;

const MODULE_COST = 4;
const CONTAINER_COST = 6;
const KEY_COST = 8; // For an object with many keys, such as a vocabulary.
const MANY_KEYS = 64;

/** The cost of each large container at the last search, to avoid even starting on it. */
const known_costs = new WeakMap<object, number>();

export function add_user_module(module: Stateful): void {
  user_modules.push(new WeakRef(module));
}

/** Visits those that have been neither collected nor disposed, and forgets the rest. */
export function for_each_user_module(visit_one: (module: Stateful) => void): void {
  let has_dead = false;
  for (const reference of user_modules) {
    const module = reference.deref();
    if (module?.[STATE].handle) visit_one(module);
    else has_dead = true;
  }
  if (has_dead) user_modules = user_modules.filter((reference) => reference.deref()?.[STATE].handle);
}

/** A module has gone, so the next search may be much cheaper than the last. */
export function forget_cost(): void {
  modules_cost = 0;
}

const pending: object[] = [];
let seen: Set<object> | undefined;
let cost = 0;
let remaining = 0;
let scope_depth = 0;

function visit(value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  if (value instanceof Handle) {
    if (value._found === search) return;
    value._found = search;
    if (value._depth >= scope_depth && value._handle > 0 && !value._kept) remaining -= 1;
    return;
  }

  const state = (value as Partial<Stateful>)[STATE];
  if (state) visit_module(value, state);
  else if (!ArrayBuffer.isView(value)) pending.push(value);
}

function visit_module(module: object, state: ModuleState): void {
  if (state.found === search) return;
  state.found = search;
  pending.push(module);
}

function visit_keys(container: object): void {
  let count = 0;
  for (const key in container) {
    visit((container as Record<string, unknown>)[key]);
    count += 1;
  }
  cost += count > MANY_KEYS ? count * KEY_COST : count;
  if (count > MANY_KEYS) known_costs.set(container, count * KEY_COST);
}

/** Most results are a few tensors in an array, which cannot be part of a cycle. */
function is_flat(items: unknown[]): boolean {
  return items.length <= 8 && items.every((item) => item instanceof Handle || typeof item !== 'object');
}

function open(container: object, budget: number): void {
  const state = (container as Partial<Stateful>)[STATE];
  if (state) {
    cost += MODULE_COST;
    visit_keys(container);
    const { children } = state;
    for (let at = 0; at < children.length; at += 1) visit_module(children[at]!, children[at]![STATE]);
    return;
  }

  const is_array = Array.isArray(container);
  if (!is_array || !is_flat(container)) {
    seen ??= new Set();
    if (seen.has(container)) return;
    seen.add(container);
    cost += CONTAINER_COST;
  }

  if (is_array) {
    cost += container.length;
    if (cost <= budget) for (const item of container) visit(item);
  } else if (container instanceof Map || container instanceof Set) {
    cost += 2 * container.size;
    if (cost > budget) return;
    container.forEach((item: unknown, key: unknown) => {
      visit(item);
      visit(key);
    });
  } else if (cost + (known_costs.get(container) ?? 0) > budget) {
    cost += known_costs.get(container) ?? 0;
  } else {
    visit_keys(container);
  }
}

function drain(budget: number): void {
  while (remaining > 0 && cost <= budget && pending.length > 0) open(pending.pop()!, budget);
}

/**
 * Marks with `search` the tensors that live on, among the `candidates` that the scope at `depth` made.
 * Gives up when it has cost more than `budget`.
 * @returns Its cost if every unmarked candidate is known to be unreachable, and otherwise `Infinity`.
 */
export function find_survivors(roots: unknown[], candidates: number, depth: number, budget: number): number {
  search = (search % 0x3fffffff) + 1;
  remaining = candidates;
  scope_depth = depth;
  cost = 0;

  try {
    for (const root of roots) visit(root);
    drain(budget);
    if (remaining === 0) return cost;
    if (Math.max(cost, modules_cost) > budget || !may_search_modules()) return Infinity;

    for_each_user_module(visit);
    cost += MODULE_COST * user_modules.length;
    drain(budget);
    if (remaining > 0) modules_cost = cost;
    return remaining > 0 && cost > budget ? Infinity : cost;
  } finally {
    pending.length = 0;
    seen = undefined;
  }
}
