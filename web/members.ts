// Adds methods to a class after its definition.

export function define_method(prototype: object, name: PropertyKey, value: unknown): void {
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

/** Makes assigning over a method an error, where the assignment would otherwise seem to work. */
export function guard_method(prototype: object, name: string, message: string): void {
  const method = (prototype as Record<string, unknown>)[name];
  Object.defineProperty(prototype, name, {
    get: () => method,
    set() {
      throw new TypeError(message);
    },
  });
}
