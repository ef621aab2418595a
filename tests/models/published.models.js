// Models from Hugging Face and torchvision, as `export.py` exported them, against PyTorch's outputs.
import { join } from 'node:path';

import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { ResNet18 } from '../../examples/resnet18/model.ts';
import { expect_close } from '../support/compare.js';
import { expect_within } from './difference.js';

const leaves = (value) => (value instanceof torch.Tensor ? [value] : Object.values(value).flatMap(leaves));

describe.each(JSON.parse(process.env.TORCHLET_EXPORTS))('%s', (model, folder) => {
  test.each(['default', 'decomposed'])('%s', async (form) => {
    // Keys are such as `0.input.pixel_values`.
    const calls = [];
    for (const [key, tensor] of Object.entries(await torch.load(join(folder, 'cases.safetensors')))) {
      const [index, side, name] = key.split('.');
      (calls[index] ??= { input: {}, output: [] })[side][name] = tensor;
    }
    expect(calls.length).toBeGreaterThan(0);

    const program = await torch.export.load(join(folder, `${form}.pt2`));
    try {
      for (const { input, output } of calls) {
        const results = leaves(program.forward(input));
        expect(results).toHaveLength(output.length);
        results.forEach((result, at) => expect_within(result, output[at], 1e-3));
      }
    } finally {
      program.dispose();
    }
  });

  if (model !== 'resnet18') return;
  test('its TypeScript port', async () => {
    const cases = await torch.load(join(folder, 'cases.safetensors'));
    const port = new ResNet18();
    port.load_state_dict((await torch.export.load(join(folder, 'default.pt2'))).state_dict());
    for (const call of [0, 1]) expect_close(port.forward(cases[`${call}.input.x`]), cases[`${call}.output.0`]);
  });
});
