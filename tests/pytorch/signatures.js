// Compares our arguments' names, order and defaults with Python's.
import { DECLARED } from '../../scripts/pytorch/declared.js';
import { pytorch_api } from '../../scripts/pytorch/recordings.js';
import { name_of } from '../support/cases.js';

const { signatures } = pytorch_api();

/** Python's arguments that we may leave out, so that passing one is an error. */
const DISPENSABLE = /^(out|args|_.*|names|memory_format|layout|device|pin_memory|requires_grad)$/;

const LITERALS = { None: null, True: true, False: false };

function parse_default(text) {
  if (text in LITERALS) return LITERALS[text];
  if (/^[[(]/.test(text)) return (text.match(/[^[\](), ]+/g) ?? []).map(parse_default);
  return Number.isNaN(Number(text)) ? text.replaceAll("'", '') : Number(text);
}

/** One number stands for a list of equal ones, and an empty list for None. */
function simplest(value) {
  if (!Array.isArray(value)) return value;
  return value.every((item) => item === value[0]) ? (value[0] ?? null) : String(value);
}

const python_name = ({ name }) => (name === 'self' ? 'input' : name);

function default_mismatch(ours, theirs, overloads) {
  if (!('default' in theirs)) {
    // A default of ours may stand for another overload, which lacks the argument.
    const is_optional = overloads.some((other) => !other.some((own) => own.name === ours.name && !('default' in own)));
    return ours.fallback === null || is_optional ? null : `${ours.name} is required in Python`;
  }
  if (DISPENSABLE.test(ours.name) && ours.fallback !== null) return null; // The stubs and ATen disagree about these.
  const wanted = simplest(theirs.default);
  if (ours.fallback !== null && (wanted === '...' || simplest(parse_default(ours.fallback)) === wanted)) return null;
  return `${ours.name} defaults to ${JSON.stringify(theirs.default)} in Python, not ${ours.fallback ?? 'nothing'}`;
}

/** How one of our overloads differs from one of Python's. */
function mismatches(ours, theirs, overloads, is_method) {
  const kept = theirs.filter((own) => !DISPENSABLE.test(own.name) || ours.some(({ name }) => name === own.name));
  const names = (fields, by_name) => {
    const found = fields.filter(({ passing }) => (passing === 'by_name') === by_name).map(python_name);
    return (by_name ? found.filter((name) => !DISPENSABLE.test(name)).sort() : found.slice(is_method ? 1 : 0)).join(
      ', ',
    );
  };
  const wrong_names = [false, true]
    .filter((by_name) => names(ours, by_name) !== names(kept, by_name))
    .map(
      (by_name) =>
        `Python takes (${names(kept, by_name)}) by ${by_name ? 'name' : 'position'}, not (${names(ours, by_name)})`,
    );
  const wrong_defaults = ours.map((field) => {
    const match = kept.find((own) => python_name(own) === field.name);
    return match && default_mismatch(field, match, overloads);
  });
  // Wrong names count twice, so that the overload with the right ones is the nearest.
  return [...wrong_names, ...wrong_defaults.filter(Boolean), ...wrong_names];
}

/** Checks every overload of every function or layer with this name. */
export function compare_signatures(name) {
  const checks = DECLARED.filter((own) => name_of(own.name) === name).flatMap(({ target, overloads }) =>
    overloads.map((ours) => {
      const known = signatures[target] ?? [];
      if (signatures[target]?.length === 0) return { message: '' }; // PyTorch does not publish this one's arguments.
      const [nearest = [`PyTorch has no such function`]] = known
        .map((theirs) => mismatches(ours, theirs, known, target.startsWith('Tensor.')))
        .sort((a, b) => a.length - b.length);
      return { kind: 'signature', call: target, message: [...new Set(nearest)].join('; ') };
    }),
  );
  return { count: checks.length, failures: checks.filter(({ message }) => message !== '') };
}
