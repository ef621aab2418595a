import { readFileSync } from 'node:fs';

import * as torch from 'torchlet';
import { expect, test } from 'vitest';

const { nn } = torch;
const { _fail_allocations: fail_allocations } = globalThis.sanitized_instance;

class Model extends nn.Module {
  gain = new nn.Parameter(torch.ones(4));
  layers = new nn.Sequential(Array.from({ length: 20 }, () => new nn.TransformerEncoderLayer(4, 2, 4)));
  program = torch.export.load_sync(readFileSync(new URL('../programs/exported/tied.pt2', import.meta.url)));
}

test('dispose frees a whole model without one allocation', () => {
  const before = torch.memory();
  const model = torch.scope(() => new Model());
  torch.scope(() => void model.layers.forward(torch.ones(2, 1, 4)));
  model.parameters();

  fail_allocations(0, 2 ** 31 - 1);
  model.dispose();
  expect(fail_allocations(0, 0)).toBe(0);
  expect(torch.memory()).toMatchObject({ tensors: before.tensors, bytes: before.bytes });
});
