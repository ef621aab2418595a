// The tarball itself, and its use from Node and TypeScript.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { beforeAll, expect, inject, test } from 'vitest';

import { npm_program } from '../../scripts/run.js';
import { output_of } from '../support/programs.js';
import { copy_models, expect_example_in_node, new_project, run_node, tool } from './project.js';

let folder;
beforeAll(async () => {
  folder = await new_project('node', {
    'required.cjs': "const torch = require('torchlet'); torch.init().then(() => console.log(`${torch.ones(1)}`));",
    'typed.ts': `import * as torch from 'torchlet';
      import { resample } from 'torchlet/audio';
      export const shape: readonly number[] = resample(torch.ones(2), 2, 1).shape;`,
  });
  copy_models(folder);
});

test('installs alone, and has no install script', () => {
  const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
  expect(Object.keys(packages)).toEqual(['', 'node_modules/torchlet']);
  const { scripts } = JSON.parse(readFileSync(join(folder, 'node_modules', 'torchlet', 'package.json'), 'utf8'));
  for (const name of ['preinstall', 'install', 'postinstall', 'prepare']) expect(scripts).not.toHaveProperty(name);
});

test.each(Object.keys(inject('nodes')))("the README's example runs in Node %s", (version) =>
  expect_example_in_node(folder, version),
);

test('CommonJS can require it', async () => {
  expect(await output_of(folder, inject('nodes')['20.19'], ['required.cjs'])).toBe('tensor([1.])\n');
});

test('its command is installed', async () => {
  expect(await run_node(folder, 'node_modules/.bin/torchlet', 'inspect', 'tagger.pt')).toMatch('gru.weight_hh_l1');
});

test.each(['nodenext', 'preserve'])("its types check without Node's, for module %s", (module) =>
  output_of(folder, npm_program('tsc'), ['--strict', '--noEmit', '--target', 'es2022', '--module', module, 'typed.ts']),
);

test('publint finds nothing', async () => {
  expect(await run_node(folder, tool('.bin/publint'), '--strict', inject('tarball'))).toMatch('All good');
});

test('attw finds nothing for an ES module', () =>
  run_node(folder, tool('.bin/attw'), '--profile', 'esm-only', inject('tarball')));
