// `torch.export`: programs that PyTorch saved as .pt2 files.
import { run_built_in } from './forward.js';
import * as host from './generated/host.js';
import { construct_around, Module, name_built_in } from './module.js';
import { type LoadOptions, read_bytes, read_source } from './reading.js';
import { mirror } from './slots.js';
import type { Bytes, Source } from './sources.js';
import type { Tensor } from './tensor.js';

/** A module that runs a .pt2 file. Its parameters and buffers have the names that they had in Python. */
export interface ExportedProgram<Output = Tensor> extends Module {
  /** Takes and returns what the exported `forward` did. Keyword arguments go in a trailing object. */
  forward(...inputs: unknown[]): Output;
}

class Program extends Module {
  constructor(handle: number) {
    construct_around(handle);
    super();
    mirror(this);
  }

  override forward(...inputs: unknown[]): unknown {
    return run_built_in(this, inputs);
  }
}
name_built_in('ExportedProgram', Program);

/** Reads what `torch.export.save` wrote. If the program uses ops that Torchlet lacks, the error lists them all. */
export async function load<Output = Tensor>(
  source: Source,
  options: LoadOptions = {},
): Promise<ExportedProgram<Output>> {
  return new Program(await read_source(source, options, host._load_program)) as ExportedProgram<Output>;
}

/** `load` for bytes that are at hand, as in an AudioWorklet. */
export function load_sync<Output = Tensor>(bytes: Bytes): ExportedProgram<Output> {
  return new Program(read_bytes(bytes, host._load_program)) as ExportedProgram<Output>;
}

/** What `describe` finds in a .pt2 file. */
export interface ProgramDescription {
  /** The version of PyTorch that wrote the file. */
  torch_version: string;
  /** The version of the file's format. */
  schema: string;
  /** Each tensor or number that `forward` takes, in order. A dynamic size is its formula, such as `'s0'`. */
  inputs: ValueDescription[];
  /** Each tensor or number that `forward` returns, in order. */
  outputs: ValueDescription[];
  /** The range of each symbol in the sizes; `null` is no bound. */
  ranges: Record<string, [least: number | null, most: number | null]>;
  /** How often each op occurs. */
  ops: Record<string, number>;
  /** What keeps the program from loading. */
  unsupported: string[];
}

/** One input or output of an exported program. */
export interface ValueDescription {
  /** A path such as `mask`, `state[0]` or `batch['ids']`. */
  name: string;
  /** A tensor's dtype. */
  dtype?: string;
  /** A tensor's sizes, each a number or a formula. */
  shape?: (number | string)[];
  /** In place of a tensor: what was fixed at export, or with `is_dynamic`, the formula of a number that may vary. */
  value?: unknown;
  /** Set for a number that may differ from call to call. */
  is_dynamic?: true;
}

/** Says what a .pt2 file takes, gives and uses, without reading its weights, even if it cannot be run. */
export async function describe(source: Source, options: LoadOptions = {}): Promise<ProgramDescription> {
  return (await read_source(source, options, host._describe_program)) as unknown as ProgramDescription;
}
