// Runs a cold trial in a process of its own, and reads that process's peak memory, which only Linux tells.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

import { open_page } from '../../scripts/browser.js';
import { NODE_FLAGS } from '../../scripts/engines.js';
import { run_trial } from './trial.js';

/**
 * @typedef {import('./trial.js').Trial} Trial
 * @typedef {import('./trial.js').Outcome & { peak_bytes: number }} Outcome
 * @typedef {(trial: Trial, folders: Record<string, string>) => Promise<Outcome>} Engine Paths start with a folder's key.
 */

/** A browser is busy for a while after it has started. */
const SETTLING_MILLISECONDS = 400;

export const CAN_READ_MEMORY = process.platform === 'linux';

/** @param {number | undefined} id */
const peak_bytes_of = (id) =>
  CAN_READ_MEMORY ? 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1]) : NaN;

/** @type {(trial: Trial, locate: (path: string) => string) => Trial['parts']} */
const located_parts = ({ parts }, locate) => parts.map((part) => ({ ...part, file: locate(part.file) }));

/** @type {Engine} */
async function in_node(trial, folders) {
  /** @param {string} path */
  const locate = (path) => path.replace(/^\w+/, (key) => folders[key]);
  const program = `process.on('message', async (trial) => process.send(await (${run_trial})(trial)))`;
  const child = spawn(process.execPath, [...NODE_FLAGS, '-e', program], { stdio: ['ignore', 1, 2, 'ipc'] });
  try {
    const script = pathToFileURL(join(folders.bench, 'node', trial.script)).href;
    child.send({ ...trial, script, parts: located_parts(trial, locate) });
    const [outcome] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
    if (typeof outcome !== 'object' || outcome === null) throw new Error(`${trial.script} ended with no result`);
    return { ...outcome, peak_bytes: peak_bytes_of(child.pid) };
  } finally {
    child.kill();
  }
}

/** @type {Engine} */
async function in_chromium(trial, folders) {
  const { page, close } = await open_page(folders);
  try {
    await sleep(SETTLING_MILLISECONDS);
    const outcome = await page.evaluate(run_trial, {
      script: `/bench/browser/${trial.script}`,
      parts: located_parts(trial, (path) => `/${path}`),
      settings: { ...trial.settings, packages: '/packages' },
    });
    const session = await page.context().browser()?.newBrowserCDPSession();
    const { processInfo = [] } = (await session?.send('SystemInfo.getProcessInfo')) ?? {};
    const renderers = processInfo.filter(({ type }) => type === 'renderer');
    return { ...outcome, peak_bytes: Math.max(...renderers.map(({ id }) => peak_bytes_of(id))) };
  } finally {
    await close();
  }
}

/** @type {Record<string, Engine>} */
export const ENGINES = { node: in_node, chromium: in_chromium };
