// Tests named *.models.js need the files that `main.js` has exported. They run in Node, on both wasm builds. Those named
// *.once.js start a browser of their own.
import { defineConfig } from 'vitest/config';

import { ROOT } from '../../scripts/run.js';
import { node_projects } from '../../vitest.config.js';

const projects = [
  ...node_projects.map((project) => ({ ...project, include: ['tests/models/*.models.js'] })),
  { name: 'once', include: ['tests/models/*.once.js'] },
];
const limits = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  root: ROOT,
  test: { projects: projects.map((project) => ({ root: ROOT, test: { ...project, ...limits } })) },
});
