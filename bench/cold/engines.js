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
 * @typedef {{ run: (trial: Trial) => Promise<Outcome>, close?: () => Promise<void> }} Engine
 * @typedef {(folders: Record<string, string>) => Promise<Engine>} OpenEngine A trial's paths start with a folder's key.
 */

/** A browser is busy for a while after it has opened a page. */
const SETTLING_MILLISECONDS = 1000;

export const CAN_READ_MEMORY = process.platform === 'linux';

/** @param {number | undefined} id */
const peak_bytes_of = (id) =>
  CAN_READ_MEMORY ? 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1]) : NaN;

/** @type {(trial: Trial, locate: (path: string) => string) => Trial['parts']} */
const located_parts = ({ parts }, locate) => parts.map((part) => ({ ...part, file: locate(part.file) }));

/** @type {(trial: Trial, folders: Record<string, string>) => Promise<Outcome>} */
async function run_in_node(trial, folders) {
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

/** @param {import('playwright').Browser} browser */
async function renderers_of(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  return processInfo.filter(({ type }) => type === 'renderer').map(({ id }) => id);
}

/** @type {OpenEngine} Each trial has a context of its own, so a new process and empty caches. */
async function open_chromium(folders) {
  const { page: first_page, close } = await open_page(folders);
  const browser = /** @type {import('playwright').Browser} */ (first_page.context().browser());
  /** @type {Engine['run']} */
  const run = async (trial) => {
    const earlier = await renderers_of(browser);
    const page = await browser.newPage();
    await page.goto(first_page.url());
    await sleep(SETTLING_MILLISECONDS);
    const outcome = await page.evaluate(run_trial, {
      script: `/bench/browser/${trial.script}`,
      parts: located_parts(trial, (path) => `/${path}`),
      settings: { ...trial.settings, packages: '/packages' },
    });
    const own = (await renderers_of(browser)).filter((id) => !earlier.includes(id));
    const peak_bytes = Math.max(...own.map(peak_bytes_of));
    await page.close();
    return { ...outcome, peak_bytes };
  };
  return { run, close };
}

/** @type {Record<string, OpenEngine>} */
export const ENGINES = {
  node: async (folders) => ({ run: (trial) => run_in_node(trial, folders) }),
  chromium: open_chromium,
};
