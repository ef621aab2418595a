// Tests named *.models.js need the files that `main.js` has exported. They run in Node, on both wasm builds.
import { defineConfig } from 'vitest/config';

import { ROOT } from '../../scripts/run.js';
import { node_projects } from '../../vitest.config.js';

const settings = { include: ['tests/models/*.models.js'], testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  root: ROOT,
  test: { projects: node_projects.map((project) => ({ root: ROOT, test: { ...project, ...settings } })) },
});
