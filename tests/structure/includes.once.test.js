import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { ROOT } from '../../scripts/run.js';

const SOURCE = join(ROOT, 'src');
const FOLDERS = ['tensor', 'kernels', 'ops', 'io', 'nn', 'graph'];

/** The includes in a file's text that `folder` may not have. Ours and XNNPACK's are in quotes, and start with their folder. */
function misplaced_includes(folder, text) {
  const allowed = FOLDERS.slice(0, FOLDERS.indexOf(folder) + 1);
  return [...text.matchAll(/^\s*#\s*include\s*(["<])(.+)[">]/gm)]
    .filter(([, opening, path]) => opening === '"' || FOLDERS.includes(path.split('/')[0]))
    .map(([, , path]) => path)
    .filter((path) => !path.startsWith('xnnpack/'))
    .filter((path) => !allowed.includes(path.split('/')[0]) || path.includes('..'));
}

test('every folder of src has a place in the order', () => {
  const folders = readdirSync(SOURCE, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => name).sort()).toEqual(FOLDERS.toSorted());
});

test.each(FOLDERS)('src/%s includes only itself and the folders before it', (folder) => {
  const files = readdirSync(join(SOURCE, folder), { recursive: true }).filter((name) => /\.(h|cpp)$/.test(name));
  const misplaced = files.flatMap((name) =>
    misplaced_includes(folder, readFileSync(join(SOURCE, folder, name), 'utf8')).map((path) => `${name}: ${path}`),
  );
  expect(files).not.toEqual([]);
  expect(misplaced).toEqual([]);
});

test('an include of a later folder is found, however it is written', () => {
  const wrong = ['"nn/module.h"', '<io/file.h>', '"ops/../nn/layer.h"', '"torchlet.h"', '"bindings/wire.h"'];
  const text = [...wrong, '<vector>', '"ops/op.h"', '"tensor/dims.h"'].map((path) => `#include ${path}`).join('\n');
  expect(misplaced_includes('ops', text)).toEqual(wrong.map((path) => path.slice(1, -1)));
});
