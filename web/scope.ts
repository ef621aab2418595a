// Frees the tensors that a `forward` or a `scope` made and that nothing keeps.
//
// Finding out what is kept takes a search, which is worth only so much: about what parking the tensors would cost.
// When it would take more, say beside a large vocabulary, they are left for parking and the garbage collector.
// So a tensor that lives on is never freed, and memory is bounded either way.
import { Freed, take_handle } from './handle.js';
import { check_argument, FUNCTION } from './named_arguments.js';
import { depth, recent, set_depth } from './residency.js';
import { check_started, live_bytes } from './runtime.js';
import { find_survivors, modules_cost, search } from './survivors.js';

// What a search may cost, in its units of about 10 ns.
const BASE_BUDGET = 64;
const BUDGET_PER_TENSOR = 12;
const BYTES_PER_BUDGET = 64;
// An inner scope that made less than this leaves it to the one around it, which has to search anyway.
const INNER_SCOPE_BYTES = 256 << 10;
// Outermost scopes may also spend a hundredth of the time that passes, so that they are exact except in hot loops.
const ALLOWANCE_PER_MILLISECOND = 1000;
const MOST_ALLOWANCE = 20_000;

let allowance = MOST_ALLOWANCE;
let allowance_time = 0;

function draw_allowance(): number {
  const now = Date.now();
  allowance = Math.min(allowance + Math.abs(now - allowance_time) * ALLOWANCE_PER_MILLISECOND, MOST_ALLOWANCE);
  allowance_time = now;
  return allowance;
}

/** Marks the survivors, and says whether the rest are known to be unreachable. */
function search_within_means(roots: unknown[], candidates: number, new_bytes: number, is_first: boolean): boolean {
  const budget = BASE_BUDGET + candidates * BUDGET_PER_TENSOR + new_bytes / BYTES_PER_BUDGET;
  if (depth > 1) return find_survivors(roots, candidates, depth, budget) < Infinity;
  if (is_first) return find_survivors(roots, candidates, depth, Infinity) < Infinity;
  if (modules_cost <= budget && find_survivors(roots, candidates, depth, budget) < Infinity) return true;

  const extended = budget + draw_allowance();
  const will_search = modules_cost <= extended;
  const cost = find_survivors(roots, candidates, depth, will_search ? extended : budget);
  if (will_search) allowance = Math.max(allowance - cost, 0);
  return cost < Infinity;
}

/** Opens a scope, and gives what `close_scope` needs. */
export function open_scope(): number {
  check_started();
  set_depth(depth + 1);
  return live_bytes();
}

/** @param is_first This is a module's first call, which is searched harder so that a missing `keep()` shows at once. */
export function close_scope(bytes_before: number, roots: unknown[], is_first: boolean): void {
  const new_bytes = Math.max(live_bytes() - bytes_before, 0);
  if (depth > 1 && !is_first && new_bytes < INNER_SCOPE_BYTES) {
    set_depth(depth - 1);
    for (let at = recent.length - 1; at >= 0 && recent[at]!._depth > depth; at -= 1) {
      const tensor = recent[at]!;
      tensor._depth = depth;
      tensor._left_over = !tensor._kept;
    }
    return;
  }

  let first = recent.length;
  let candidates = 0;
  for (; first > 0 && recent[first - 1]!._depth >= depth; first -= 1) {
    const tensor = recent[first - 1]!;
    if (tensor._handle > 0 && !tensor._kept) candidates += 1;
  }

  let is_exact = false;
  try {
    is_exact = candidates > 0 && search_within_means(roots, candidates, new_bytes, is_first);
  } finally {
    set_depth(depth - 1);
    let count = first;
    for (let at = first; at < recent.length; at += 1) {
      const tensor = recent[at]!;
      if (tensor._handle <= 0) continue;
      const is_unreached = !tensor._kept && tensor._found !== search;
      if (is_unreached && is_exact) {
        take_handle(tensor, Freed.out_of_scope);
      } else {
        tensor._depth = depth;
        tensor._left_over = depth > 0 ? !tensor._kept : is_unreached;
        recent[count++] = tensor;
      }
    }
    while (recent.length > count) recent.pop();
  }
}

export function refuse_promise(result: unknown, what: string): void {
  if (!(result instanceof Promise)) return;
  result.catch(() => undefined); // It may fail on freed tensors, and this error says why.
  throw new TypeError(`${what} must be synchronous, got a Promise`);
}

/**
 * Runs `body` and frees the tensors that it made, except those that it returns, stores on a public field of a module,
 * or marks with `keep()`.
 */
export function scope<Result>(body: () => Result): Result {
  check_argument('scope', 'body', FUNCTION, body);
  const opened = open_scope();
  let result: Result | undefined;
  try {
    result = body();
    refuse_promise(result, "scope's function");
    return result;
  } finally {
    close_scope(opened, [result], false);
  }
}
