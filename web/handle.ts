// A tensor's tie to wasm memory. It is resident (it has a handle), parked (see `parking.ts`), or freed.
import type { SharedStorage } from './parking.js';
import { core } from './runtime.js';
import type { Stash } from './stash.js';

/** Why a tensor was freed. */
export const enum Freed {
  disposed = -1,
  out_of_scope = -2,
  with_module = -3,
}
export const PARKED = 0;

const POSITION_MASK = (1 << 22) - 1; // As in `bindings/handles.h`.

/** The resident tensors by their handles' positions, so that one handle is always one object. */
const residents: (Handle | undefined)[] = [];

export class Handle {
  /** @internal A handle if positive; otherwise `PARKED` or a `Freed`. */
  _handle = 0;
  /** @internal How many scopes were open when it was made, less those that it has outlived. */
  _depth = 0;
  /** @internal The last sweep before it was last used. */
  _used = 0;
  /** @internal The last search that found it. */
  _found = 0;
  /** @internal No scope frees it. */
  _kept = false;
  /** @internal An inner scope made it, or an outermost one would have freed it, had a search been worth its time. */
  _left_over = false;
  /** @internal Its description while it is parked. */
  _parcel: Stash | null = null;
  /** @internal */
  _parcel_size = 0;
  /** @internal Its storage while it is parked, unless that is in the parcel. */
  _storage: SharedStorage | null = null;
}

export const resident_with = (handle: number): Handle | undefined => residents[handle & POSITION_MASK];

export function give_handle(tensor: Handle, handle: number): void {
  tensor._handle = handle;
  residents[handle & POSITION_MASK] = tensor;
}

export function take_handle(tensor: Handle, state: Freed | typeof PARKED): void {
  core._free_tensor(tensor._handle);
  residents[tensor._handle & POSITION_MASK] = undefined;
  tensor._handle = state;
}

export function freed_error(tensor: Handle): Error {
  let reason = 'by dispose()';
  if (tensor._handle === Freed.with_module) reason = "by its module's dispose()";
  if (tensor._handle === Freed.out_of_scope) {
    reason =
      'when the forward or scope that made it returned. Return it, store it on a public field of a module, ' +
      'or call keep() on it: closures and #private fields need keep()';
  }
  return new Error(`this tensor was freed ${reason}`);
}
