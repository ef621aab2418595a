import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { beforeAll, describe, expect, test } from 'vitest';

import { BUILD } from '../../scripts/build.js';
import { ROOT } from '../../scripts/run.js';
import { use_site } from '../demo/site.js';
import { output_of } from '../support/programs.js';

describe('the API reference', () => {
  // This fails if a public name has no description.
  beforeAll(() => output_of(ROOT, process.execPath, ['scripts/docs.js', '--no-build']));
  const open = use_site();

  test('has the layers, their static methods, the ops and the audio entry', () => {
    const page = (path) => readFileSync(join(BUILD, 'public', 'api', path), 'utf8');
    expect(page('classes/torchlet.nn.GRU.html')).toMatch('batch_first');
    expect(page('classes/torchlet.nn.Embedding.html')).toMatch('from_pretrained');
    expect(page('functions/torchlet.matmul.html')).toMatch('other');
    expect(page('functions/torchlet_audio.create_node.html')).toMatch('ProcessorNode');
  });

  test('is a click from the demo', async () => {
    const { page } = await open('race');
    await page.click('text=API reference');
    await page.waitForURL('**/api/index.html');
    expect(await page.textContent('body')).toMatch('torchlet/audio');
  });
});
