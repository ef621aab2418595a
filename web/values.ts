// Tells what a JavaScript value is, whichever realm it is from.

export const class_of = (value: unknown): string => Object.prototype.toString.call(value).slice('[object '.length, -1);

export function is_plain_object(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** An array, a `Set` or the like, but neither text nor a typed array. */
export const is_collection = (value: unknown): value is Iterable<unknown> =>
  typeof value === 'object' && value !== null && Symbol.iterator in value && !ArrayBuffer.isView(value);

/** Any value as a message shows it. `String` throws for some, and says nothing useful for others. */
export function shown(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (is_plain_object(value)) return 'an object';
  return Array.isArray(value)
    ? 'an array'
    : ((value.constructor as { name?: string } | undefined)?.name ?? 'an object');
}
