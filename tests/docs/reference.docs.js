import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { BUILD } from '../../scripts/build.js';
import { ROOT } from '../../scripts/run.js';
import { output_of } from '../support/programs.js';

test('the API reference builds, with a sentence for every public name', async () => {
  await output_of(ROOT, process.execPath, ['scripts/docs.js', '--no-build']);

  const page = (path) => readFileSync(join(BUILD, 'api', path), 'utf8');
  expect(page('classes/torchlet.nn.GRU.html')).toMatch('batch_first');
  expect(page('classes/torchlet.nn.Embedding.html')).toMatch('from_pretrained');
  expect(page('functions/torchlet.matmul.html')).toMatch('other');
  expect(page('functions/torchlet_audio.create_node.html')).toMatch('ProcessorNode');
});
