// Helps the garbage collector to find dropped modules, which only a full collection does.
//
// It cannot see wasm memory, so would start one only after gigabytes of them. What modules add there is therefore shown
// to it as buffers. They are never touched, so take no real memory, and they have finalizers, so last until such a
// collection.
import { live_bytes, max_bytes } from './runtime.js';

const LEAST_BYTES = 1 << 20;
const MOST_BYTES = 1 << 27;
// Weights have packed copies, which are not counted. Under a lower limit than this, each byte weighs more still.
const LEAST_WEIGHT = 2;
const ROOMY_LIMIT = 1 << 30;
// Modules are piling up if memory has only grown, by this much, over this many rounds of making and running them.
const PILE_ROUNDS = 3;
const PILE_BYTES = 16 << 20;
const COLLECTION_MILLISECONDS = 1000;

const registry = new FinalizationRegistry<null>(() => undefined);
let bytes_shown = 0;
let pile_rounds = 0;
let pile_bytes = 0;
let has_searched = false;
let collection_end = 0;

/** Called for each new module. It shows what has been added since, such as the weights of the module before. */
export function add_ballast(): void {
  const added = live_bytes() - bytes_shown;
  if (Math.abs(added) < LEAST_BYTES) return;
  bytes_shown += added;
  if (added < 0) {
    pile_rounds = pile_bytes = collection_end = 0;
    return;
  }

  const weighted = added * Math.max(LEAST_WEIGHT, ROOMY_LIMIT / max_bytes);
  registry.register(new ArrayBuffer(Math.min(weighted, MOST_BYTES)), null);
  pile_bytes += weighted;
  if (has_searched) pile_rounds += 1;
  has_searched = false;
  if (pile_rounds >= PILE_ROUNDS && pile_bytes >= PILE_BYTES) collection_end = Date.now() + COLLECTION_MILLISECONDS;
}

/**
 * Asked before looking at every module. A collection runs alongside the program, and spares whatever is looked at
 * meanwhile, so the answer is no while one should be clearing a pile.
 */
export function may_search_modules(): boolean {
  has_searched = true;
  return collection_end === 0 || Date.now() > collection_end;
}
