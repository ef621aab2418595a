// What passes between a node on the page and its processor in the worklet.
import { _internal, Tensor } from '../index.js';

/** What `process` cost over the last half second of audio. A worklet's only clock counts whole milliseconds. */
export interface Timing {
  /** The mean time for a hop, with its regrouping and resampling. */
  hop_ms: number;
  /** The longest time for one block of the context's. */
  longest_ms: number;
  /** The time taken, as a fraction of the audio's duration. Sound breaks up as it nears 1. */
  load: number;
}

/** The node's `processorOptions`. */
export interface Parcel {
  wasm: WebAssembly.Module;
  max_memory?: number;
  files: Record<string, Uint8Array>;
  options: unknown;
  channels: number;
  block_length: number;
}

export type ToPage = ['ready', latency: number] | ['message', unknown] | ['timing', Timing] | ['error', unknown];
export type ToWorklet = ['message', unknown] | ['dispose'];

/** A tensor would otherwise arrive as an object without its elements. */
export function to_cloneable(value: unknown): unknown {
  if (value instanceof Tensor) return value.data();
  if (Array.isArray(value)) return value.map(to_cloneable);
  if (!_internal.is_plain_object(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, to_cloneable(item)]));
}
