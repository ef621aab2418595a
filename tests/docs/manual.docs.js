// Runs the code in the manual, as README.md in this folder describes.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';

import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import manifest from '../../package.json';
import { BUILD } from '../../scripts/build.js';
import { npm_program, ROOT } from '../../scripts/run.js';
import { output_of, write_files } from '../support/programs.js';
import { ANY_LOCAL_PORT, launch_chromium } from '../support/site.js';
import { blocks_in_context, is_whole_program } from './blocks.js';
import { run_python } from './python.js';
import { script_of } from './script.js';

const FOLDERS = join(BUILD, 'docs');
const LANGUAGES = ['python', 'ts', 'js', 'sh', 'cpp', 'text', ''];
const RUN_BY_INSTALL_TESTS = 'docs/bundlers.md';
const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && page !== RUN_BY_INSTALL_TESTS,
);

let browser;
beforeAll(async () => {
  rmSync(FOLDERS, { recursive: true, force: true });
  browser = await launch_chromium();
});
afterAll(() => browser.close());

async function run_in_chromium(folder, entry) {
  const server = await createServer({
    configFile: false,
    root: folder,
    logLevel: 'error',
    server: { ...ANY_LOCAL_PORT, watch: null, fs: { allow: [ROOT] } },
  });
  await server.listen();
  const page = await browser.newPage();
  try {
    const uncaught = [];
    page.on('pageerror', (error) => uncaught.push(error));
    await page.goto(server.resolvedUrls.local[0], { timeout: 0 });
    const shown_values = await page.evaluate(`import('/${entry}').then((own) => own.default)`);
    for (const [expression, actual, shown] of shown_values) expect(actual, expression).toEqual(shown);
    expect(uncaught).toEqual([]);
  } finally {
    await page.close();
    await server.close();
  }
}

async function run_commands(folder, code) {
  for (const [, name] of code.matchAll(/^npm (?:run )?(?!install|pack)(\S+)/gm)) {
    expect(Object.keys(manifest.scripts)).toContain(name);
  }
  for (const [, words] of code.matchAll(/^npx torchlet ([^#\n]*)/gm)) {
    await output_of(folder, process.execPath, [join(ROOT, manifest.bin.torchlet), ...words.trim().split(/ +/)]);
  }
}

/** An excerpt may leave things out with `...`. */
function expect_quoted_from_source(code) {
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((path) => /\.(h|cpp)$/.test(path));
  const lines = code.split('\n').map((line) => line.split('...')[0].trim());
  const missing = sources.map((path) => {
    const source = readFileSync(join(ROOT, 'src', path), 'utf8');
    return lines.filter((line) => !source.includes(line));
  });
  expect(missing.sort((left, right) => left.length - right.length)[0]).toEqual([]);
}

for (const page of PAGES) {
  const name = basename(page, '.md');
  const folder = join(FOLDERS, name);
  const blocks = blocks_in_context(page);
  const written_in = (...languages) => blocks.filter(({ language }) => languages.includes(language));
  const inline = written_in('ts', 'js').filter(({ file }) => !file);
  const entry = written_in('ts').length > 0 ? 'page.ts' : 'page.js';
  const excerpts = written_in('cpp').filter((block) => !is_whole_program(block));

  describe(name, () => {
    beforeAll(() =>
      write_files(folder, {
        'index.html': '<!doctype html>',
        [entry]: script_of(inline),
        ...Object.fromEntries(blocks.filter(({ file }) => file).map(({ file, code }) => [file, code])),
      }),
    );

    test('has no code that nothing runs, and its links lead somewhere', () => {
      expect(blocks.filter(({ language, file }) => !file && !LANGUAGES.includes(language))).toEqual([]);
      const links = readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\((?!https?:|#)([^)#\s]+)/g);
      for (const [, target] of links) expect(existsSync(join(ROOT, page, '..', target)), target).toBe(true);
    });

    if (written_in('python').length > 0) test('its Python runs', () => run_python(folder, blocks));
    if (inline.length > 0) test('its script runs, and gives the values shown', () => run_in_chromium(folder, entry));
    for (const { code } of written_in('sh')) test('its commands work', () => run_commands(folder, code));
    for (const { code } of excerpts) test('its C++ is quoted from the source', () => expect_quoted_from_source(code));
  });
}

test('the TypeScript of those pages type-checks', async () => {
  const compilerOptions = {
    module: 'Preserve',
    noImplicitOverride: false,
    allowImportingTsExtensions: true,
    types: ['vite/client'],
  };
  write_files(FOLDERS, { 'tsconfig.json': JSON.stringify({ extends: '../../tsconfig.base.json', compilerOptions }) });
  await output_of(FOLDERS, npm_program('tsc'), []);
});
