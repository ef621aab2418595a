// Runs tests on the sanitized package, which those named *.sanitized.js need. `main.js` chooses among them.
import { defineConfig } from 'vitest/config';

import { ROOT } from '../../scripts/run.js';
import { node_projects } from '../../vitest.config.js';
import { SANITIZED_PACKAGE } from './build.js';

export default defineConfig({
  root: ROOT,
  resolve: { alias: { torchlet: SANITIZED_PACKAGE } },
  test: { ...node_projects[0], include: ['tests/**/*.{test,pytorch,sanitized}.js'], testTimeout: 600_000 },
});
