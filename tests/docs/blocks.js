// Reads the code out of the manual's Markdown.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

import { ROOT } from '../../scripts/run.js';

const FENCED = /^( *)```(\w*)\n(.*?)^\1```$/gms;
const FILE_NAME = /^(?:\/\/|#|<!--) ([\w./-]+\.\w+)(?: -->)?\n/;

const blocks_in = (markdown) =>
  [...markdown.matchAll(FENCED)].map(([, indent, language, indented]) => {
    const code = indented.replaceAll(new RegExp(`^${indent}`, 'gm'), '');
    return { language, code, file: FILE_NAME.exec(code)?.[1] };
  });

/**
 * Each block's `language`, `code`, and the `file` that its first line names, if any.
 * @param page From the repository's root.
 */
export const blocks_of = (page) => blocks_in(readFileSync(join(ROOT, page), 'utf8'));

/** The blocks of a page that are files, by name. */
export const files_of = (page) =>
  Object.fromEntries(blocks_of(page).flatMap(({ file, code }) => (file ? [[file, code]] : [])));

/** A page's blocks, between those that its companion in pages/ puts before and after them. */
export function blocks_in_context(page) {
  const companion = join(ROOT, 'tests', 'docs', 'pages', basename(page));
  const [before, after = ''] = existsSync(companion) ? readFileSync(companion, 'utf8').split('## After') : [''];
  return [...blocks_in(before), ...blocks_of(page), ...blocks_in(after)];
}
