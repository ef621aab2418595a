// The deliberate differences from PyTorch, gathered from the files in differences/.
import { readdirSync } from 'node:fs';

const folder = new URL('differences/', import.meta.url);
const files = readdirSync(folder).sort();
const lists = await Promise.all(files.map((name) => import(new URL(name, folder).href)));

export const DIFFERENCES = lists.flatMap((list, index) => list.default.map((own) => ({ ...own, file: files[index] })));

/** The positions in `DIFFERENCES` of those that excuse a failure. Nothing excuses a crash. */
export function excuses_for(name, { kind, message, call }) {
  const excuses = (own) =>
    own.kind === kind &&
    (own.names?.includes(name) ?? !own.except?.test(name)) &&
    (own.message?.test(message) ?? true) &&
    (own.call?.test(call) ?? true);
  return kind === 'crash' ? [] : DIFFERENCES.flatMap((own, index) => (excuses(own) ? [index] : []));
}
