import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { afterAll, expect, test } from 'vitest';

import { pytorch_python } from '../../scripts/pytorch/pythons.js';
import { expect_close } from '../support/compare.js';

const python = process.env.TORCHLET_PYTHON ?? pytorch_python();
const ask_python = (...args) => JSON.parse(execFileSync(python, ['-W', 'ignore', 'tests/pytorch/loading.py', ...args]));

const folder = mkdtempSync(join(tmpdir(), 'torchlet-'));
afterAll(() => rmSync(folder, { recursive: true }));

function write_file(bytes) {
  const path = join(folder, 'saved.safetensors');
  writeFileSync(path, bytes);
  return path;
}

/** The dtype, shape and hash of each tensor, by its path. */
function digests(value, path = '') {
  if (value instanceof torch.Tensor) {
    return { [path]: [value.dtype, value.shape, createHash('sha256').update(value.data()).digest('hex')] };
  }
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return Object.assign({}, ...entries.map(([key, item]) => digests(item, `${path}.${key}`)));
}

test('a saved module, with tied and non-contiguous weights, loads strictly into its PyTorch twin', () => {
  const model = new nn.Sequential(
    new nn.Embedding(5, 3),
    new nn.BatchNorm1d(3),
    new nn.Linear(3, 3),
    new nn.Linear(3, 5),
  );
  model.at(3).weight = model.at(0).weight;
  model.at(2).weight = new nn.Parameter(torch.randn([3, 3]).t());
  model.at(1).running_mean.copy_(torch.randn([3]));
  expect_close(model.forward(torch.arange(5)), ask_python('run_twin', write_file(model.save())));
});

test("Python's safetensors reads every dtype that torch.save writes", () => {
  const grid = torch.arange(6).view(2, 3).t();
  const dtypes = ['bool', 'int64', 'uint8', 'float32', 'int8', 'complex64', 'int32'];
  const dict = Object.fromEntries(dtypes.map((dtype) => [dtype, grid.to(dtype)]));
  Object.assign(dict, { 'a "scalar" é\n': torch.tensor(1), empty: torch.zeros([0, 2]) });
  expect(ask_python('digest', write_file(torch.save(dict)))).toEqual(digests(dict));
});

test.for([
  ['silero-vad/silero_vad_weights.jit', 32],
  ['dtln/model.pth', 24],
  ['gtcrn/model_trained_on_dns3.tar', 271],
  ['g2p-en/checkpoint20.npz', 12],
])('every tensor of %s is what Python reads', async ([name, weights], { skip }) => {
  skip(!process.env.TORCHLET_MODELS, 'TORCHLET_MODELS does not name the folder of real models');
  const path = join(process.env.TORCHLET_MODELS, name);
  const ours = digests(await torch.load(path));
  expect(Object.keys(ours).length).toBeGreaterThanOrEqual(weights);
  expect(ours).toEqual(ask_python('digest', path));
});
