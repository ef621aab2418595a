// Moves a tensor that only JavaScript refers to into JavaScript's memory, where the garbage collector sees its weight,
// and back when it is next used. Finalizers could not do this: they run only between tasks.
import { give_handle, type Handle, PARKED, take_handle } from './handle.js';
import { checked, core, Exchange, read_exchange } from './runtime.js';
import { type Stash, stash, unstash, VECTOR_BYTES } from './stash.js';
import { borrow_request } from './wire.js';

/** A storage that parked tensors share. It is in wasm while anything there refers to it, and otherwise in `contents`. */
export interface SharedStorage {
  address: number;
  contents: Stash | null;
  size: number;
  /** How many parked tensors refer to it, counting any that have been collected. */
  parked: number;
}

/** The shared storages that are in wasm, by address, the longest unchecked first. */
const in_wasm = new Map<number, SharedStorage>();

function share_storage(address: number): SharedStorage {
  let storage = in_wasm.get(address);
  if (!storage) {
    core.retain_storage(address);
    storage = { address, contents: null, size: 0, parked: 0 };
    in_wasm.set(address, storage);
  }
  storage.parked += 1;
  return storage;
}

function leave_wasm(storage: SharedStorage): void {
  in_wasm.delete(storage.address);
  core.release_storage(storage.address);
  storage.address = 0;
}

/** A storage that cannot be read for want of memory stays where it is. */
function move_out_if_unshared(storage: SharedStorage): boolean {
  const is_unshared = core.expose_if_unshared(storage.address) > 0;
  if (is_unshared) {
    storage.size = read_exchange(Exchange.length);
    storage.contents = stash(read_exchange(Exchange.address), storage.size);
    leave_wasm(storage);
  }
  return is_unshared;
}

/** Parks a resident tensor, unless C++ has it too. */
export function park(tensor: Handle): boolean {
  const is_alone = core._make_parcel(tensor._handle) > 0;
  if (!is_alone) return false;

  tensor._parcel_size = read_exchange(Exchange.length);
  tensor._parcel = stash(read_exchange(Exchange.address), tensor._parcel_size);
  const address = read_exchange(Exchange.detail);
  tensor._storage = address === 0 ? null : share_storage(address);
  take_handle(tensor, PARKED);
  if (tensor._storage) move_out_if_unshared(tensor._storage);
  return true;
}

/** Makes a parked tensor resident. */
export function unpark(tensor: Handle): void {
  const storage = tensor._storage;
  if (storage?.contents) {
    checked(core.allocate_storage(storage.size));
    unstash(storage.contents, read_exchange(Exchange.address));
    storage.contents = null;
    storage.address = read_exchange(Exchange.detail);
    in_wasm.set(storage.address, storage);
  }

  const start = borrow_request((tensor._parcel_size + VECTOR_BYTES) / 4);
  unstash(tensor._parcel!, read_exchange(Exchange.request) + 4 * start);
  give_handle(tensor, checked(core.open_parcel(start, storage?.address ?? 0)));
  drop_parcel(tensor);
}

/** Forgets what a parked tensor was. */
export function drop_parcel(tensor: Handle): void {
  const storage = tensor._storage;
  tensor._parcel = tensor._storage = null;
  if (!storage) return;
  storage.parked -= 1;
  if (storage.parked === 0 && storage.address !== 0) leave_wasm(storage);
}

/** Looks again at up to `count` shared storages, for any that wasm no longer needs. */
export function recheck_storages(count: number): void {
  let remaining = Math.min(count, in_wasm.size);
  for (const storage of in_wasm.values()) {
    if (remaining === 0) return;
    remaining -= 1;
    if (move_out_if_unshared(storage)) continue;
    in_wasm.delete(storage.address);
    in_wasm.set(storage.address, storage);
  }
}
