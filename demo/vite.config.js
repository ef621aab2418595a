import { fileURLToPath } from 'node:url';

import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  resolve: { alias: { torchlet: fileURLToPath(new URL('../dist/index.js', import.meta.url)) } },
  build: { outDir: '../build/demo', emptyOutDir: true },
});
