// Decides which tensors stay in wasm memory: those used lately. This is what bounds a loop that never disposes.
import { freed_error, type Freed, give_handle, type Handle, PARKED, take_handle } from './handle.js';
import { drop_parcel, park, recheck_storages, unpark } from './parking.js';
import { live_bytes, max_bytes } from './runtime.js';

// A sweep is due after this much is new, and parks whatever has not been used since the sweep before.
const USUAL_TENSORS = 128;
const USUAL_BYTES = 2 << 20;
// Inside a scope, tensors will soon be freed, which is cheaper than parking them.
const SCOPE_FACTOR = 64;
// What an inner scope left behind, such as a block's result, is soon dead. All but the newest wait for only this much.
const LEFT_OVER_BYTES = 8 << 20;
const NEWEST_SPARED = 32;
// Tensors that come back show that the program needs more of them at hand, up to this many times the usual.
const MOST_GROWTH = 128;
const GROWTH_DECAY = 0.95;
// How many tensors and storages that C++ had are looked at again in each sweep, beyond those that it adds.
const RECHECKS = 16;

/** The resident tensors, oldest first, and some that have been freed since the last sweep. */
export const recent: Handle[] = [];
/** Resident tensors that C++ had too when their turn came, such as parameters. */
let held: Handle[] = [];
let next_held = 0;

export let depth = 0;
let sweeps = 0;
let tensors_after_sweep = 0;
let bytes_after_sweep = 0;
let growth = 1;
let bytes_after_settling = 0;

export function set_depth(value: number): void {
  depth = value;
}

function admit(tensor: Handle): void {
  tensor._depth = depth;
  tensor._used = sweeps;
  recent.push(tensor);
}

/** Starts tracking a tensor that C++ has just sent. */
export function adopt(tensor: Handle, handle: number): void {
  give_handle(tensor, handle);
  admit(tensor);
}

function bring_back(tensor: Handle): void {
  if (tensor._handle !== PARKED) throw freed_error(tensor);
  const before = live_bytes();
  unpark(tensor);
  admit(tensor);
  tensor._left_over = false;
  const share = Math.max(1 / USUAL_TENSORS, (live_bytes() - before) / USUAL_BYTES);
  growth = Math.min(growth + 2 * share, MOST_GROWTH);
}

/** The handle to pass to C++. */
export function use(tensor: Handle): number {
  if (tensor._handle <= 0) bring_back(tensor);
  tensor._used = sweeps;
  return tensor._handle;
}

export function free(tensor: Handle, reason: Freed): void {
  if (tensor._handle > 0) {
    take_handle(tensor, reason);
    if (recent[recent.length - 1] === tensor) recent.pop();
  } else if (tensor._handle === PARKED) {
    drop_parcel(tensor);
    tensor._handle = reason;
  }
}

function recheck_held(count: number): void {
  for (let remaining = Math.min(count, held.length); remaining > 0; remaining -= 1) {
    next_held %= held.length;
    const tensor = held[next_held]!;
    if (tensor._handle > 0 && !park(tensor)) {
      next_held += 1;
    } else {
      held[next_held] = held[held.length - 1]!;
      held.pop();
    }
  }
}

/** Parks the recent tensors that `is_idle` picks. */
function park_recent(is_idle: (tensor: Handle, position: number) => boolean): void {
  const held_before = held.length;
  let parked_shared = 0;
  let count = 0;
  for (let at = 0; at < recent.length; at += 1) {
    const tensor = recent[at]!;
    if (tensor._handle <= 0) continue;
    if (!is_idle(tensor, at)) {
      recent[count++] = tensor;
      continue;
    }
    tensor._kept = true; // No scope tracks it from here on.
    if (!park(tensor)) held.push(tensor);
    else if (tensor._storage?.address) parked_shared += 1;
  }
  recent.length = count;
  recheck_held(RECHECKS + 2 * (held.length - held_before));
  recheck_storages(RECHECKS + 2 * parked_shared);
}

const is_unused_since_sweep = (tensor: Handle): boolean => tensor._used !== sweeps;

function park_left_over(newest_spared: number): void {
  const end = recent.length - newest_spared;
  park_recent((tensor, position) => tensor._left_over && position < end);
  tensors_after_sweep = Math.min(tensors_after_sweep, recent.length);
  bytes_after_settling = live_bytes();
}

/** Called between calls into C++, when no handle is in flight. */
export function sweep_if_due(): void {
  const new_bytes = live_bytes() - bytes_after_sweep;
  if (new_bytes < 0) bytes_after_sweep += new_bytes;
  const new_tensors = recent.length - tensors_after_sweep;
  if (new_tensors < USUAL_TENSORS && new_bytes < Math.min(USUAL_BYTES, max_bytes / 16)) return;

  bytes_after_settling = Math.min(bytes_after_settling, live_bytes());
  if (depth > 0 && live_bytes() - bytes_after_settling > LEFT_OVER_BYTES) park_left_over(NEWEST_SPARED * growth);

  const factor = Math.max(growth, depth > 0 ? SCOPE_FACTOR : 1);
  if (new_tensors < USUAL_TENSORS * factor && new_bytes < Math.min(USUAL_BYTES * factor, max_bytes / 16)) return;
  park_recent(is_unused_since_sweep);
  sweeps = (sweeps + 1) & 0x3fffffff;
  growth = Math.max(growth * GROWTH_DECAY, 1);
  tensors_after_sweep = recent.length;
  bytes_after_sweep = live_bytes();
}

/** Clears out of wasm memory all that is only waiting its turn, so that what remains can be counted. */
export function settle(): void {
  park_left_over(0);
  held = held.filter((tensor) => tensor._handle > 0 && !park(tensor));
  recheck_storages(Infinity);
}
