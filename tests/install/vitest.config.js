import { availableParallelism } from 'node:os';

import { defineConfig } from 'vitest/config';

import { ROOT } from '../../scripts/run.js';

export default defineConfig({
  root: ROOT,
  test: {
    include: ['tests/install/*.install.js'],
    globalSetup: ['tests/install/workspace.js'],
    maxWorkers: availableParallelism(),
    testTimeout: 300_000,
    hookTimeout: 1_800_000,
  },
});
