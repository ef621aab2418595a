// Bundlers search the built script's text, so minifying must not disturb what they look for.
import { readFileSync } from 'node:fs';

import { expect, test } from 'vitest';

const script = readFileSync('dist/index.js', 'utf8');

test('every use of import.meta names a file in the form that bundlers follow', () => {
  const followed = script.match(/new\s+URL\(\s*"\.\/[\w.-]+",\s*import\.meta\.url\s*\)/g);
  expect(followed.length).toBeGreaterThan(0);
  expect(script.match(/import\s*\.\s*meta/g)).toHaveLength(followed.length);
});

test("it imports nothing, so no bundler looks for Node's modules", () => {
  expect(script).not.toMatch(/\b(import|require)\s*[("{*]/);
});
