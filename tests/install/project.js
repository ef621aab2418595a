// Makes projects that have installed the package, and gives the manual's code to put in them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

import { expect, inject, vi } from 'vitest';

import { blocks_of } from '../docs/blocks.js';
import { output_of, write_files } from '../support/programs.js';

export const EXAMPLE = blocks_of('README.md').find(({ language }) => language === 'js').code;

/** What PyTorch gives for the example's input. */
export const TAGS = inject('tags');

/** A user's environment, without what Vitest has added. */
export const USER_ENVIRONMENT = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(NODE_ENV$|NODE_PATH$|VITEST)/.test(name))),
  NEXT_TELEMETRY_DISABLED: '1',
};

export const tool = (path) => join(inject('workspace'), 'node_modules', path);

/** @returns The folder of a project that has `files`, and no dependency but Torchlet. */
export async function new_project(name, files, source = inject('tarball'), env = USER_ENVIRONMENT) {
  const folder = join(inject('workspace'), name);
  write_files(folder, { 'package.json': '{ "type": "module" }', ...files });
  await output_of(folder, 'npm', ['install', source], env);
  return folder;
}

export function copy_models(...folders) {
  for (const folder of folders) cpSync(join(inject('workspace'), 'models'), folder, { recursive: true });
}

export const run_node = (folder, ...args) => output_of(folder, process.execPath, args, USER_ENVIRONMENT);

/** The arrays among what Node printed. */
export const arrays_in = (output) => output.match(/^\[[\d, ]*\]$/gm)?.map((line) => JSON.parse(line)) ?? [];

export async function expect_example_in_node(folder, version) {
  write_files(folder, { 'example.js': EXAMPLE });
  copy_models(folder);
  const output = await output_of(folder, inject('nodes')[version], ['example.js'], USER_ENVIRONMENT);
  expect(arrays_in(stripVTControlCharacters(output))).toEqual([TAGS, TAGS]);
}

/** Starts a tool's server, and waits until it prints its URL. `output` gives all that it has printed. */
export async function start_server(folder, ...args) {
  const child = spawn(process.execPath, args, { cwd: folder, env: USER_ENVIRONMENT });
  const exited = once(child, 'exit');
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));

  const output = () => stripVTControlCharacters(printed);
  const close = () => (child.kill(), exited);
  const address = /http:\/\/127\.0\.0\.1:\d+/;
  await vi.waitUntil(() => child.exitCode !== null || address.test(output()), 600_000);
  expect(output()).toMatch(address);
  return { url: `${address.exec(output())[0]}/`, output, close };
}
