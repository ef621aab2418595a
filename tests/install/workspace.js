// Makes the folder that holds every test project: the tarball, the README's model, and the pinned tools in tools/.
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { conda_environment } from '../../scripts/cache.js';
import { ROOT } from '../../scripts/run.js';
import { blocks_in_context } from '../docs/blocks.js';
import { run_python } from '../docs/python.js';
import { output_of } from '../support/programs.js';

const NODE_VERSIONS = ['20.19', '24'];

export default async function set_up(project) {
  const workspace = realpathSync(mkdtempSync(join(tmpdir(), 'torchlet-install-')));
  process.on('exit', () => rmSync(workspace, { recursive: true, force: true }));

  cpSync(join(ROOT, 'tests', 'install', 'tools'), workspace, { recursive: true });
  const [packed, tags] = await Promise.all([
    output_of(ROOT, 'npm', ['pack', '--json', '--ignore-scripts', '--pack-destination', workspace]),
    run_python(join(workspace, 'models'), blocks_in_context('README.md')),
    output_of(workspace, 'npm', ['ci', '--include=dev', '--ignore-scripts']),
  ]);

  const node_of = (version) => join(conda_environment(`node-${version}`, [`nodejs=${version}`]), 'bin', 'node');
  project.provide('workspace', workspace);
  project.provide('tarball', join(workspace, JSON.parse(packed)[0].filename));
  project.provide('tags', JSON.parse(tags));
  project.provide('nodes', Object.fromEntries(NODE_VERSIONS.map((version) => [version, node_of(version)])));
}
