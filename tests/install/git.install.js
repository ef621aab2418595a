// An install from a git URL, for which npm clones the repository and builds it. The build is the `postprepare` script,
// which the clone's `npm install` runs: for `prepare`, npm would warn the tarball's users of an install script.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';

import { beforeAll, expect, inject, test } from 'vitest';

import { ROOT } from '../../scripts/run.js';
import { output_of } from '../support/programs.js';
import { expect_example_in_node, new_project, USER_ENVIRONMENT } from './project.js';

/** A repository of the working tree, so that changes are tested before they are committed. */
async function commit_working_tree() {
  const repository = join(inject('workspace'), 'torchlet.git');
  await output_of(ROOT, 'git', ['init', '--bare', repository]);
  const settings = ['user.name=Test', 'user.email=test@localhost', 'commit.gpgsign=false'].flatMap((own) => [
    '-c',
    own,
  ]);
  const git = (...args) => output_of(ROOT, 'git', [...settings, `--git-dir=${repository}`, '--work-tree=.', ...args]);
  await git('add', '--all');
  await git('commit', '--message=Snapshot');
  return `git+${pathToFileURL(repository)}`;
}

function installed_files(project) {
  const folder = join(project, 'node_modules', 'torchlet');
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const hash_of = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');
  return Object.fromEntries(paths.map((path) => [relative(folder, path), hash_of(path)]));
}

let project;
beforeAll(async () => {
  // npm builds in its cache. Where ccache wraps the compiler, this lets it reuse the checkout's objects.
  const CCACHE_BASEDIR = (await output_of(ROOT, 'npm', ['config', 'get', 'cache'])).trim();
  project = await new_project('git', {}, await commit_working_tree(), { ...USER_ENVIRONMENT, CCACHE_BASEDIR });
});

test.each(Object.keys(inject('nodes')))("the README's example runs in Node %s", (version) =>
  expect_example_in_node(project, version),
);

test('every byte is as in the tarball, so whatever runs from that runs from this', async () => {
  expect(installed_files(project)).toEqual(installed_files(await new_project('tarball', {})));
});
