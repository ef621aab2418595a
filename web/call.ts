// Calls into C++, and C++'s calls back. Arguments are checked and matched to signatures there.
import { sweep_if_due } from './residency.js';
import { check_started, checked, core, Status } from './runtime.js';
import { close_scope, open_scope } from './scope.js';
import { cursor, read_reply, read_tensor, rewind, write, write_module } from './wire.js';

type Callback = (...args: unknown[]) => unknown;

/** What a callback threw, on its way through C++. */
let thrown: unknown;

function begin(): number {
  check_started();
  sweep_if_due();
  return cursor;
}

function finish(status: number, first_argument: unknown): unknown {
  if (checked(status) > 0) return read_tensor(status);
  if (status === Status.in_reply) return read_reply();
  if (status === Status.first_argument) return first_argument;
  if (status === Status.nothing) return undefined;
  const error = thrown;
  thrown = undefined;
  throw error;
}

function write_all(args: readonly unknown[]): void {
  for (let at = 0; at < args.length; at += 1) write(args[at], 0);
}

export function op_function(index: number): unknown {
  return (...args: unknown[]): unknown => {
    const start = begin();
    try {
      write_all(args);
      return finish(core._call_op(index, start, args.length), args[0]);
    } finally {
      rewind(start);
    }
  };
}

/** The tensor is the op's first argument. */
export function op_method(index: number): (...args: unknown[]) => unknown {
  return function (this: unknown, ...args: unknown[]): unknown {
    const start = begin();
    try {
      write(this, 0);
      write_all(args);
      return finish(core._call_op(index, start, args.length + 1), this);
    } finally {
      rewind(start);
    }
  };
}

export function host_function(index: number): unknown {
  return (...args: unknown[]): unknown => {
    const start = begin();
    try {
      write_all(args);
      return finish(core._call_host(index, start, args.length), args[0]);
    } finally {
      rewind(start);
    }
  };
}

/** Runs a built-in module's method, by its position in the layer's table. */
export function call_method(module: number, index: number, args: readonly unknown[]): unknown {
  const start = begin();
  try {
    write_module(module);
    write_all(args);
    return finish(core._call_method(index, start, args.length + 1), undefined);
  } finally {
    rewind(start);
  }
}

/** Runs `callback` on the arguments in the reply, and gives where it wrote the result, or -1 if it threw. */
export function answer_callback(callback: Callback): number {
  const start = cursor;
  const opened = open_scope();
  let result: unknown;
  try {
    result = callback(...(read_reply() as unknown[]));
    write(result, 0);
    return start;
  } catch (error) {
    thrown = error;
    return -1;
  } finally {
    rewind(start);
    close_scope(opened, [result], false);
  }
}
