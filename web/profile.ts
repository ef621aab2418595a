import * as host from './generated/host.js';
import { check_argument, FUNCTION } from './named_arguments.js';
import { refuse_promise } from './scope.js';

/** The time spent in one op. */
export interface OpTime {
  /** An op's name, or a built-in layer's. */
  name: string;
  /** How often it ran. */
  calls: number;
  /** Over all its calls, less the time of any layers that it ran in turn. */
  milliseconds: number;
}

/** What `profile` measured. */
export interface Profile<Result> {
  /** What the function returned. */
  result: Result;
  /** The whole call. What the ops do not account for was spent in JavaScript. */
  milliseconds: number;
  /** The slowest first. */
  ops: OpTime[];
}

/** Runs `fn` and gives the time that it spent in each op, eager or exported. A browser's clock is coarse: loop in `fn`. */
export function profile<Result>(fn: () => Result): Profile<Result> {
  check_argument('profile', 'fn', FUNCTION, fn);
  const start = performance.now();
  host._start_profile();
  let result: Result;
  let ops: OpTime[];
  try {
    result = fn();
  } finally {
    ops = host._stop_profile() as OpTime[];
  }
  refuse_promise(result, "profile's function");
  return { result, milliseconds: performance.now() - start, ops: ops.sort((a, b) => b.milliseconds - a.milliseconds) };
}
