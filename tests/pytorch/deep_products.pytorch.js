import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import * as torch from 'torchlet';
import { afterAll, expect, test } from 'vitest';

import { pytorch_python } from '../../scripts/pytorch/pythons.js';
import { expect_close } from '../support/compare.js';

const folder = mkdtempSync(join(tmpdir(), 'torchlet-'));
afterAll(() => rmSync(folder, { recursive: true }));

test("an exported program's fused products do not drift when they are very deep", async () => {
  const python = process.env.TORCHLET_PYTHON ?? pytorch_python();
  execFileSync(python, ['-W', 'ignore', 'tests/pytorch/deep_products.py', folder]);
  const program = await torch.export.load(join(folder, 'deep.pt2'));
  const { args, results } = await torch.load(join(folder, 'call.pt'));

  const { ops, result } = torch.profile(() => program.forward(...args));
  const names = ops.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['_linears', '_fused_convolution']));
  expect(names).not.toContain('gelu');
  results.forEach((expected, at) => expect_close(result[at], expected));
  program.dispose();
});
