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
import { blocks_in_context } from './blocks.js';
import { run_python } from './python.js';
import { script_of } from './script.js';

const FOLDERS = join(BUILD, 'docs');
const LANGUAGES = ['python', 'ts', 'js', 'sh', 'text', ''];
const RUN_BY_INSTALL_TESTS = 'docs/bundlers.md';
const HAS_CMAKE_PROJECT = 'docs/modules.md'; // The install tests build it.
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

for (const page of PAGES) {
  const name = basename(page, '.md');
  const folder = join(FOLDERS, name);
  const blocks = blocks_in_context(page);
  const written_in = (...languages) => blocks.filter(({ language }) => languages.includes(language));
  const inline = written_in('ts', 'js').filter(({ file }) => !file);
  const entry = written_in('ts').length > 0 ? 'page.ts' : 'page.js';

  describe(name, () => {
    beforeAll(() =>
      write_files(folder, {
        'index.html': '<!doctype html>',
        [entry]: script_of(inline),
        ...Object.fromEntries(blocks.filter(({ file }) => file).map(({ file, code }) => [file, code])),
      }),
    );

    test('has no code that nothing runs, and its links lead somewhere', () => {
      const is_run = ({ language, file }) => LANGUAGES.includes(language) || (file && page === HAS_CMAKE_PROJECT);
      expect(blocks.filter((block) => !is_run(block))).toEqual([]);
      const links = readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\((?!https?:|#)([^)#\s]+)/g);
      for (const [, target] of links) expect(existsSync(join(ROOT, page, '..', target)), target).toBe(true);
    });

    if (written_in('python').length > 0) test('its Python runs', () => run_python(folder, blocks));
    if (inline.length > 0) test('its script runs, and gives the values shown', () => run_in_chromium(folder, entry));
    for (const { code } of written_in('sh')) test('its commands work', () => run_commands(folder, code));
  });
}

test('the TypeScript of those pages type-checks', async () => {
  const compilerOptions = {
    module: 'Preserve',
    allowJs: true, // The chosen pages may have no TypeScript, and tsc fails if it finds no file at all.
    noImplicitOverride: false,
    allowImportingTsExtensions: true,
    types: ['vite/client'],
  };
  write_files(FOLDERS, { 'tsconfig.json': JSON.stringify({ extends: '../../tsconfig.base.json', compilerOptions }) });
  await output_of(FOLDERS, npm_program('tsc'), []);
});
