// The README's example and the bundlers guide in Next.js, in the browser and on the server.
import { join } from 'node:path';

import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { files_of } from '../docs/blocks.js';
import { launch_chromium, logged_by } from '../support/site.js';
import { arrays_in, copy_models, EXAMPLE, new_project, run_node, start_server, TAGS, tool } from './project.js';

const NEXT = tool('next/dist/bin/next');
const ANY_LOCAL_PORT = ['--hostname', '127.0.0.1', '--port', '0'];
const { 'next.config.js': ISOLATING_CONFIGURATION, ...GUIDE } = files_of('docs/bundlers.md');

/** A page and a route that each run a script. */
const routes_for = (script) => ({
  [`app/${script}/page.jsx`]: `'use client';
    import { useEffect } from 'react';
    export default function Page() { useEffect(() => void import('../../${script}.js'), []); }`,
  [`app/server/${script}/route.js`]: `export async function POST() {
    await import('../../../${script}.js');
    return new Response();
  }`,
});

const FILES = {
  ...GUIDE,
  ...routes_for('example'),
  ...routes_for('with_threads'),
  'example.js': EXAMPLE,
  'app/layout.jsx': 'export default ({ children }) => <html><body>{children}</body></html>;',
};

let browser;
beforeAll(async () => void (browser = await launch_chromium()));
afterAll(() => browser.close());

describe.each(['turbopack', 'webpack'])('built by %s', (bundler) => {
  let project;
  beforeAll(async () => {
    // The configuration only adds the headers that threads need.
    project = await new_project(`next-${bundler}`, { ...FILES, 'next.config.js': ISOLATING_CONFIGURATION });
    copy_models(project, join(project, 'public'));
    await run_node(project, NEXT, 'build', `--${bundler}`);
  });

  /** Each test has a server of its own, since only a process's first `init` counts. */
  const with_server = (name, body) =>
    test(name, async () => {
      const server = await start_server(project, NEXT, 'start', ...ANY_LOCAL_PORT);
      await body(server).finally(server.close);
    });

  async function expect_server_to_log({ url, output }, script, expected) {
    expect((await fetch(`${url}server/${script}`, { method: 'POST' })).status, output()).toBe(200);
    await expect.poll(() => arrays_in(output()), { timeout: 60_000 }).toEqual(expected);
  }

  with_server("runs the README's example on both sides", async (server) => {
    expect(await logged_by(browser, `${server.url}example`, 2)).toEqual([TAGS, TAGS]);
    await expect_server_to_log(server, 'example', [TAGS, TAGS]);
  });

  with_server('runs on threads on both sides', async (server) => {
    expect(await logged_by(browser, `${server.url}with_threads`)).toEqual([[2, 512, 512]]);
    await expect_server_to_log(server, 'with_threads', [[2, 512, 512]]);
  });

  with_server("runs the guide's page and route", expect_guide_to_work);
});

async function expect_guide_to_work({ url }) {
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  await page.goto(url);
  expect(await page.innerText('output')).toBe(TAGS.join(' '));
  await page.close();

  const response = await fetch(`${url}tags`, { method: 'POST', body: '[4, 81, 7]' });
  expect(await response.json()).toEqual(TAGS);
}

test("the dev server runs the guide's page and route, with no configuration", async () => {
  const project = await new_project('next-dev', FILES);
  copy_models(join(project, 'public'));
  const server = await start_server(project, NEXT, 'dev', ...ANY_LOCAL_PORT);
  await expect_guide_to_work(server).finally(server.close);
});
