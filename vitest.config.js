// Tests named *.test.js run in Node on both wasm builds, in Chromium and in Firefox. Those named *.node.test.js run only in
// Node, and those named *.once.test.js start processes or browsers of their own, so run once.
import { playwright } from '@vitest/browser-playwright';
import { defineConfig } from 'vitest/config';

import { find_chromium, find_firefox, NODE_FLAGS } from './scripts/engines.js';
import { firefox_provider } from './scripts/firefox.js';

const shared = { include: ['tests/**/*.test.js'], setupFiles: ['tests/support/setup.js'], testTimeout: 120_000 };
const in_node = {
  ...shared,
  exclude: ['**/*.once.test.js'],
  execArgv: [...NODE_FLAGS, '--expose-gc'],
  server: { deps: { external: [/\/dist\//] } },
};
const in_browser = (name, provider) => ({
  ...shared,
  name,
  provide: { simd: 'relaxed' },
  exclude: ['**/*.node.test.js', '**/*.once.test.js'],
  browser: { enabled: true, headless: true, screenshotFailures: false, provider, instances: [{ browser: name }] },
});
const executablePath = find_chromium();

export const node_projects = [
  { ...in_node, name: 'node-relaxed', provide: { simd: 'relaxed' } },
  { ...in_node, name: 'node-plain', provide: { simd: 'plain' } },
];

const projects = [
  ...node_projects,
  { name: 'once', include: ['tests/**/*.once.test.js'], testTimeout: 300_000, hookTimeout: 120_000 },
  executablePath && in_browser('chromium', playwright({ launchOptions: { executablePath } })),
  find_firefox() && in_browser('firefox', firefox_provider('relaxed')),
];

export default defineConfig({ test: { projects: projects.filter(Boolean).map((test) => ({ test })) } });
