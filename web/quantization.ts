// `torch.quantize_dynamic`. C++ finds the weights and rounds them; this reads which parts of the model are meant.
import * as host from './generated/host.js';
import { Module } from './module.js';
import { sync } from './slots.js';
import { class_of } from './sources.js';
import { is_plain_object } from './wire.js';

/** Classes of modules, and dotted names of submodules. Each stands for all that it holds. */
export type QuantizationSpec = Iterable<string | (abstract new (...args: never[]) => Module)>;

/** How weights are quantized. */
export interface QuantizationOptions {
  /** The parts to quantize. By default, the whole model. */
  qconfig_spec?: QuantizationSpec | null;
  /** The type that the weights are stored in. */
  dtype?: 'qint8';
  /** If false, the model is left as it is and a clone is quantized. */
  inplace?: boolean;
}

const NAMES = ['qconfig_spec', 'dtype', 'inplace'];

function refuse(name: string, rule: string, value: unknown): never {
  const got = typeof value === 'string' ? `'${value}'` : class_of(value);
  throw new TypeError(`quantize_dynamic: argument '${name}' must be ${rule}, got ${got}`);
}

function read_options(args: unknown[]): Record<string, unknown> {
  const named = is_plain_object(args.at(-1)) ? { ...(args.pop() as Record<string, unknown>) } : {};
  const unknown = Object.keys(named).find((name) => !NAMES.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`quantize_dynamic: unknown argument '${unknown}'; the arguments are ${NAMES.join(', ')}`);
  }
  args.forEach((value, at) => {
    if (value === undefined) return;
    if (at > 1) throw new TypeError(`quantize_dynamic: takes at most 3 arguments by position, got ${args.length + 1}`);
    if (named[NAMES[at]!] !== undefined) throw new TypeError(`quantize_dynamic: got '${NAMES[at]}' twice`);
    named[NAMES[at]!] = value;
  });
  return named;
}

function find_parts(model: Module, spec: unknown): Module[] {
  const rule = 'an array or a Set of module classes and names';
  if (typeof spec !== 'object' || !(Symbol.iterator in spec!) || ArrayBuffer.isView(spec))
    refuse('qconfig_spec', rule, spec);
  const modules = model.named_modules('', true, false);
  return [...(spec as Iterable<unknown>)].flatMap((item) => {
    const is_class = typeof item === 'function' && (item === Module || item.prototype instanceof Module);
    if (!is_class && typeof item !== 'string') refuse('qconfig_spec', rule, item);
    const found = modules.filter(([name, module]) => (is_class ? module instanceof item : name === item));
    if (typeof item === 'string' && found.length === 0)
      throw new Error(`quantize_dynamic: the model has no submodule '${item}'`);
    return found.map(([, module]) => module);
  });
}

/**
 * Rounds the weights of linear, recurrent, attention and embedding layers, and of exported programs, to int8. It changes
 * the model in place, frees the float weights, and returns the model.
 */
export function quantize_dynamic<Model extends Module>(model: Model, options?: QuantizationOptions): Model;
export function quantize_dynamic<Model extends Module>(
  model: Model,
  qconfig_spec: QuantizationSpec | null | undefined,
  dtype?: 'qint8' | QuantizationOptions,
  options?: QuantizationOptions,
): Model;
export function quantize_dynamic(model: Module, ...args: unknown[]): Module {
  if (!((model as unknown) instanceof Module)) refuse('model', 'a module', model);
  const { qconfig_spec = null, dtype = 'qint8', inplace = true } = read_options(args);
  if (dtype !== 'qint8') refuse('dtype', "'qint8'", dtype);
  if (typeof inplace !== 'boolean') refuse('inplace', 'a boolean', inplace);

  const result = inplace ? model : model.clone();
  host.quantize_dynamic(sync(result), qconfig_spec === null ? [result] : find_parts(result, qconfig_spec));
  return result;
}
