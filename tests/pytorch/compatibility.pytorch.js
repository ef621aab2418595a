import { readFileSync } from 'node:fs';

import { expect, test } from 'vitest';

import { compatibility_page, PAGE } from './compatibility.js';

test('docs/compatibility.md is up to date; `npm run compatibility` rewrites it', () => {
  expect(readFileSync(PAGE, 'utf8')).toBe(compatibility_page());
});
