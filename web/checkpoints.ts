// Loads and saves checkpoints, which C++ parses and writes.
import * as host from './generated/host.js';
import { lend_bytes } from './lent_files.js';
import type { Module } from './module.js';
import { BOOLEAN, read_options, type Signature } from './named_arguments.js';
import { LOAD_OPTIONS, type LoadOptions, read_bytes, read_source } from './reading.js';
import { sync } from './slots.js';
import type { Bytes, Source } from './sources.js';
import type { Tensor } from './tensor.js';
import { is_plain_object } from './values.js';

/** How a checkpoint's keys are matched to a module's. */
export interface StateDictOptions {
  /** Whether a missing or unexpected key is an error, as it is by default. A wrong shape always is. */
  strict?: boolean;
  /** A dotted path through nested dicts and key prefixes, such as `'ema.module.'`. By default, the one that fits. */
  prefix?: string | null;
}

/** The keys that did not match in a load, which only `strict: false` lets pass. */
export interface IncompatibleKeys {
  /** In the module, and not in the checkpoint. */
  missing_keys: string[];
  /** In the checkpoint, and not in the module. */
  unexpected_keys: string[];
}

/** C++ would find mistakes in these too, but only after the download. */
const MODULE_LOAD_OPTIONS: Signature<LoadOptions & StateDictOptions> = {
  strict: [BOOLEAN, true],
  prefix: [['a string', (value) => typeof value === 'string'], null],
  ...LOAD_OPTIONS,
};

/**
 * Reads what `torch.save`, TorchScript, safetensors or NumPy saved, as plain objects, arrays, numbers, strings and
 * tensors. A saved module gives its flat state dict. Nothing in the file is executed.
 */
export async function load<Checkpoint = Record<string, Tensor>>(
  source: Source,
  options: LoadOptions = {},
): Promise<Checkpoint> {
  return (await read_source(source, options, host._load)) as Checkpoint;
}

/** `load` for bytes that are at hand, as in an AudioWorklet. */
export function load_sync<Checkpoint = Record<string, Tensor>>(bytes: Bytes): Checkpoint {
  return read_bytes(bytes, host._load) as Checkpoint;
}

/** A flat dict of tensors as a safetensors file. */
export function save(obj: Readonly<Record<string, Tensor>>): Uint8Array<ArrayBuffer>;
export function save(obj: Readonly<Record<string, Tensor>>, ...extra: unknown[]): Uint8Array<ArrayBuffer> {
  if (extra.length > 0) throw new TypeError('save: takes only the dict, and returns bytes for you to write');
  // Getters are read once, so that both calls see the same tensors.
  const tensors = is_plain_object(obj) ? { ...obj } : obj;
  const contents = new Uint8Array(host.save(tensors, false));
  lend_bytes(contents, () => host.save(tensors, true));
  return contents;
}

export async function load_module(
  module: Module,
  source: Source,
  options: LoadOptions & StateDictOptions,
): Promise<IncompatibleKeys> {
  const { strict, prefix, ...reading } = read_options<typeof options>('load', MODULE_LOAD_OPTIONS, options);
  const keys = await read_source(source, reading, (subject, sizes) =>
    host._load_module(subject, sizes, sync(module), strict, prefix),
  );
  return keys as unknown as IncompatibleKeys;
}

export function save_module(module: Module): Uint8Array<ArrayBuffer> {
  const state = host.state_dict(sync(module)) as Record<string, Tensor>;
  try {
    return save(state);
  } finally {
    for (const tensor of Object.values(state)) tensor.dispose();
  }
}
