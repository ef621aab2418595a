// Each measurement has a process or a page of its own, so starts with new wasm memory.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { open_page } from '../../scripts/browser.js';
import { NODE_FLAGS } from '../../scripts/engines.js';
import { WORKLOADS } from './growth.js';
import { SCENARIOS } from './scenarios.js';

const MEGABYTE = 2 ** 20;

let browser;

beforeAll(async () => {
  browser = await open_page({ tests: 'tests' });
  const session = await browser.page.context().newCDPSession(browser.page);
  await browser.page.exposeFunction('script_bytes', async () => {
    for (let pass = 0; pass < 3; pass += 1) await session.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize } = await session.send('Runtime.getHeapUsage');
    return usedSize + backingStorageSize;
  });
});
afterAll(() => browser.close());

const ENGINES = {
  async Node(...call) {
    const command = [...NODE_FLAGS, '--expose-gc', 'tests/soak/in_node.js', JSON.stringify(call)];
    return JSON.parse((await promisify(execFile)(process.execPath, command)).stdout);
  },
  async Chromium(name, ...args) {
    await browser.page.reload();
    const call = `measure.${name}(...${JSON.stringify(args)}, script_bytes)`;
    return browser.page.evaluate(`import('/tests/soak/measure.js').then((measure) => ${call})`);
  },
};

describe.each(Object.entries(ENGINES))('in %s', (_, measure) => {
  test.each(Object.entries(SCENARIOS))('%s leave memory flat', async (name, [, most_megabytes]) => {
    const samples = await measure('soak', name);
    const [halfway, end] = samples.filter(({ script_bytes }) => script_bytes !== null);
    const report = JSON.stringify(samples);
    expect(end.heap_bytes, report).toBeLessThan(most_megabytes * MEGABYTE);
    // Wasm memory grows by a fifth at a time, and the order of sizes alone may cause one late step. Where it is the
    // collector that frees, the peak depends on its timing, so only the bound is certain.
    if (!name.includes('dropped')) expect(end.heap_bytes, report).toBeLessThan(1.25 * halfway.heap_bytes);
    expect(end.script_bytes - halfway.script_bytes, report).toBeLessThan(MEGABYTE);
  });

  test.each(Object.keys(WORKLOADS))('ten times the %s takes at most ten times the memory', async (name) => {
    const [usual, large] = [await measure('peak', name, 1), await measure('peak', name, 10)];
    // The memory that there is at the start hides up to a megabyte of the usual need, and growth overshoots by a fifth.
    expect(large).toBeLessThan(12 * (usual + MEGABYTE));
  });
});
