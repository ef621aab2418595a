// The README's example and the bundlers guide, in Chromium. Every build is served under the strict policy.
import { cpSync } from 'node:fs';
import { join } from 'node:path';

import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { ISOLATION } from '../../scripts/browser.js';
import { files_of } from '../docs/blocks.js';
import { blocks_of } from '../docs/blocks.js';
import { launch_chromium, logged_by, serve, STRICT_POLICY } from '../support/site.js';
import { copy_models, EXAMPLE, new_project, run_node, start_server, TAGS, tool } from './project.js';

const { 'webpack.config.js': WORKLET_CONFIGURATION, ...GUIDE } = files_of('docs/bundlers.md');

/** What each script logs. */
const APPS = {
  example: [TAGS, TAGS],
  example_in_worker: [TAGS, TAGS],
  in_worker: [TAGS],
  hosted: ['plain'],
  with_threads: [[2, 512, 512]],
  worklet: [0.5],
};

const loaders = Object.keys(APPS).map((name) => `${name}: () => import('./${name}.js')`);
const SOURCES = {
  ...GUIDE,
  'index.html': '<!doctype html><script type="module" src="/main.js"></script>',
  'main.js': `({ ${loaders} })[location.search.slice(1)]();`,
  'example.js': EXAMPLE,
  'example.worker.js': EXAMPLE,
  'example_in_worker.js': "new Worker(new URL('./example.worker.js', import.meta.url), { type: 'module' });",
};
const PLAYS_BY_PATH = { 'worklet.js': "import { play } from './play.js'; play('/doubler.js');" };

const map_files = (files, change) => Object.fromEntries(Object.entries(files).map((entry) => change(...entry)));

/** @param folder The one that is served as it is. */
async function project_with(name, files, folder) {
  const project = await new_project(name, files);
  copy_models(join(project, folder), join(project, folder, 'assets'));
  const wasm = 'torchlet-plain.wasm';
  cpSync(join(project, 'node_modules', 'torchlet', 'dist', wasm), join(project, folder, 'static', wasm));
  return project;
}

// Each of the following builds a project, and gives a function that opens a site for one of its apps.

const host = (folder) => (app) => serve(folder, { ...STRICT_POLICY, ...(app === 'with_threads' && ISOLATION) });

/** Threads need headers, and so a configuration. */
const vite_dev = (vite, for_threads) => async (name) => {
  const configuration = `export default ${JSON.stringify({ server: { headers: ISOLATION }, ...for_threads })};`;
  const project = await project_with(name, { ...SOURCES, 'threads.config.js': configuration }, 'public');
  const command = [tool(`${vite}/bin/vite.js`), '--host', '127.0.0.1', '--port', '0'];
  return (app) => start_server(project, ...command, ...(app === 'with_threads' ? ['-c', 'threads.config.js'] : []));
};

const vite_build = (vite) => async (name) => {
  const without_top_level_await = `${EXAMPLE.replace(/^await/m, '(async () => { await')}})();`;
  const project = await project_with(name, { ...SOURCES, 'example.worker.js': without_top_level_await }, 'public');
  await run_node(project, tool(`${vite}/bin/vite.js`), 'build');
  return host(join(project, 'dist'));
};

async function webpack_build(name, configuration, entry) {
  const files = {
    ...map_files({ ...SOURCES, ...PLAYS_BY_PATH }, (path, code) => [`src/${path}`, code]),
    'src/index.js': entry,
    'dist/index.html': '<!doctype html><script src="/main.js"></script>',
    'webpack.config.js': configuration,
    'build.js': `import webpack from 'webpack';
      import configuration from './webpack.config.js';
      webpack(configuration, (_, stats) => console.log(JSON.stringify(stats.toJson('errors-warnings'))));`,
  };
  const project = await project_with(name, files, 'dist');
  const { errors, warnings } = JSON.parse(await run_node(project, 'build.js'));
  const is_advice = ({ message }) => /size limit|performance recommendations|'mode' option/.test(message);
  expect([...errors, ...warnings.filter((warning) => !is_advice(warning))]).toEqual([]);
  return host(join(project, 'dist'));
}

async function webpack(name) {
  const unconfigured = await webpack_build(name, 'export default {};', SOURCES['main.js']);
  const for_worklet = await webpack_build(`${name}-worklet`, WORKLET_CONFIGURATION, PLAYS_BY_PATH['worklet.js']);
  return (app) => (app === 'worklet' ? for_worklet : unconfigured)(app);
}

/** Workers, worklets and the strict policy each rule out an import map. */
async function imports_by_path(name) {
  const by_path = (code) => code.replaceAll(/from 'torchlet(.*)'/g, "from '/node_modules/torchlet/dist$1/index.js'");
  const files = map_files({ ...SOURCES, ...PLAYS_BY_PATH }, (path, code) => [path, by_path(code)]);
  return host(await project_with(name, files, '.'));
}

let browser;
beforeAll(async () => void (browser = await launch_chromium()));
afterAll(() => browser.close());

describe.each([
  ['vite-dev', vite_dev('vite')],
  ['vite-build', vite_build('vite')],
  ['vite-7-dev', vite_dev('vite-7', { optimizeDeps: { exclude: ['torchlet'] } })],
  ['vite-7-build', vite_build('vite-7')],
  ['webpack', webpack],
  ['no-bundler', imports_by_path],
])('%s', (name, build) => {
  let open_site;
  beforeAll(async () => void (open_site = await build(name)));

  test.each(Object.entries(APPS))('runs %s', async (app, expected) => {
    const site = await open_site(app);
    expect(await logged_by(browser, `${site.url}?${app}`, expected.length).finally(site.close)).toEqual(expected);

    if (name.endsWith('dev')) return;
    expect(site.requests.filter((path) => path.endsWith('.wasm'))).toHaveLength(1);
    if (app !== 'with_threads') expect(site.requests.filter((path) => /threads|\/worker/.test(path))).toEqual([]);
  });
});

test("an import map runs the README's example", async () => {
  const project = await new_project('import-map', { 'index.html': GUIDE['index.html'], 'main.js': EXAMPLE });
  copy_models(project);
  const site = await serve(project);
  expect(await logged_by(browser, site.url, 2).finally(site.close)).toEqual([TAGS, TAGS]);
});

test('every block of the guide is a file that these projects have', () => {
  expect(blocks_of('docs/bundlers.md').filter(({ file, language }) => !file && language !== 'text')).toEqual([]);
});
