// The CMake project in docs/modules.md.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { expect, inject, test } from 'vitest';

import { ROOT } from '../../scripts/run.js';
import { build_environment } from '../../scripts/toolchain.js';
import { files_of } from '../docs/blocks.js';
import { run_python } from '../docs/python.js';
import { output_of, write_files } from '../support/programs.js';

const PYTORCH = `import torch
torch.manual_seed(0)
gru = torch.nn.GRU(2, 4, num_layers=3).requires_grad_(False)
torch.save(gru.state_dict(), "gru.pt")
print(gru, gru(torch.ones(5, 2))[0].relu() * 2, sep="\\n")`;

test('a project that adds the repository builds, and prints what PyTorch does', { timeout: 1_800_000 }, async () => {
  const project = join(inject('workspace'), 'cmake');
  write_files(project, { ...files_of('docs/modules.md'), 'package.json': '{ "type": "commonjs" }' });
  symlinkSync(ROOT, join(project, 'torchlet'));
  const expected = await run_python(project, [{ language: 'python', code: PYTORCH }]);

  const env = build_environment();
  await output_of(project, 'emcmake', ['cmake', '-B', 'build', '-GNinja'], env);
  await output_of(project, 'cmake', ['--build', 'build'], env);
  expect(await output_of(project, process.execPath, ['build/app.js'])).toBe(expected);
});
