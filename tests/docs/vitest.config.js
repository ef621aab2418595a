import { defineConfig } from 'vitest/config';

import { ROOT } from '../../scripts/run.js';

export default defineConfig({
  root: ROOT,
  test: { include: ['tests/docs/*.docs.js'], testTimeout: 900_000, hookTimeout: 300_000 },
});
