import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['tests/soak/*.soak.js'], testTimeout: 600_000, hookTimeout: 120_000 },
});
