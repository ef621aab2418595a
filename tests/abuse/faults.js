// Tells a refusal from a fault.

/** What the JavaScript engine or the C++ library says when our code has failed to check. */
const NOT_OUR_MESSAGE = new RegExp(
  [
    '^Cannot (read|set|convert|destructure|use|mix|redefine|define|assign|create)',
    'is not (a function|iterable|a constructor|a valid)',
    'Maximum call stack',
    '^Invalid ',
    'out of bounds$',
    'incompatible receiver',
    'cannot be converted to a BigInt',
    'Array buffer allocation failed',
    'detached ArrayBuffer',
    '^Aborted',
    '^(vector|basic_string|string_view|bad_\\w+|std::\\w+)\\b',
    '\\[object Object\\]',
  ].join('|'),
);

/** What is wrong with something that the package threw, or null if it is a clear `Error`. */
export function fault_in(thrown) {
  if (thrown instanceof WebAssembly.RuntimeError) return `trapped: ${thrown.message}`;
  if (!(thrown instanceof Error)) return `threw what is not an Error: ${thrown?.message ?? String(thrown)}`;
  const is_clear = thrown.message.includes(' ') && !NOT_OUR_MESSAGE.test(thrown.message);
  return is_clear ? null : `threw an unclear message: ${thrown.message}`;
}
