// `torch.quantize_dynamic`. C++ finds the weights and rounds them; this reads which parts of the model are meant.
import * as host from './generated/host.js';
import { Module } from './module.js';
import { BOOLEAN, check_argument, type Kind, one_of, read_arguments, type Signature } from './named_arguments.js';
import { sync } from './slots.js';
import { is_collection } from './values.js';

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

const is_module_class = (item: unknown): item is typeof Module =>
  typeof item === 'function' && (item === Module || item.prototype instanceof Module);

const MODULE: Kind = ['a module', (value) => value instanceof Module];
const PARTS: Kind = ['an array or a Set of module classes and names', is_collection];
const PART: Kind = [PARTS[0], (item) => typeof item === 'string' || is_module_class(item)];
const SIGNATURE: Signature<QuantizationOptions> = {
  qconfig_spec: [PARTS, null],
  dtype: [one_of('qint8'), 'qint8'],
  inplace: [BOOLEAN, true],
};

function find_parts(model: Module, spec: QuantizationSpec): Module[] {
  const modules = model.named_modules('', true, false);
  return [...spec].flatMap((item) => {
    check_argument('quantize_dynamic', 'qconfig_spec', PART, item);
    const is_name = typeof item === 'string';
    const found = modules.filter(([name, module]) => (is_name ? name === item : module instanceof item));
    if (is_name && found.length === 0) throw new Error(`quantize_dynamic: the model has no submodule '${item}'`);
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
  check_argument('quantize_dynamic', 'model', MODULE, model);
  const { qconfig_spec, inplace } = read_arguments<QuantizationOptions>('quantize_dynamic', SIGNATURE, args);

  const result = inplace ? model : model.clone();
  host.quantize_dynamic(sync(result), qconfig_spec === null ? [result] : find_parts(result, qconfig_spec));
  return result;
}
