// What a command has to say, for people and for scripts.

export const enum ExitCode {
  success = 0,
  /** The command ran, and the answer is no. */
  negative = 1,
  usage = 2,
  error = 3,
}

export interface Report {
  json: object;
  lines: string[];
  code?: ExitCode;
}

export class UsageError extends Error {}

/** Names come from files, so they must not be able to steer the terminal. */
export const printable = (text: string): string =>
  text.replace(/[\p{Control}\p{Bidi_Control}]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);

export const show_shape = (shape: readonly (number | string)[]): string => `[${shape.join(', ')}]`;

/** Indented lines with the columns aligned. */
export function table(rows: (string | number)[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths = cells.reduce<number[]>(
    (widest, row) => row.map((cell, at) => Math.max(cell.length, widest[at] ?? 0)),
    [],
  );
  return cells.map((row) => `  ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')}`.trimEnd());
}

export const tensor_table = (tensors: { name: string; dtype: string; shape: number[] }[]): string[] =>
  table(tensors.map(({ name, dtype, shape }) => [name, dtype, show_shape(shape)]));
