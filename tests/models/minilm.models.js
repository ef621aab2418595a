// The TypeScript twin of all-MiniLM-L6-v2 against PyTorch, and what int8 costs it and its exported programs.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

import * as torch from 'torchlet';
import { expect, test } from 'vitest';

import { embed, MiniLM } from '../../examples/minilm/model.ts';
import { Tokenizer } from '../../examples/minilm/tokenizer.ts';
import { expect_close } from '../support/compare.js';
import { expect_within } from './difference.js';

const { weights, exported } = JSON.parse(process.env.TORCHLET_MINILM);
const float_file = join(weights, 'model.safetensors');
const { texts, tokens, embeddings } = await torch.load(join(weights, 'sentences.pt'));

const first_of = (outputs) => Object.values(outputs)[0];
const MODELS = {
  twin: {
    async open() {
      const model = new MiniLM();
      await model.load(float_file);
      return model;
    },
    run: (model) => (ids, mask) => first_of(model.forward(ids, mask)),
  },
  ...Object.fromEntries(
    ['default', 'decomposed'].map((form) => [
      `${form}.pt2`,
      {
        open: () => torch.export.load(join(exported, `${form}.pt2`)),
        run: (program) => (input_ids, attention_mask) => first_of(program.forward({ input_ids, attention_mask })),
      },
    ]),
  ),
};

function embed_all(run) {
  const BATCH = 15;
  const batches = Array.from({ length: tokens.length / BATCH }, (_, at) => tokens.slice(at * BATCH, (at + 1) * BATCH));
  return torch.cat(batches.map((batch) => embed(batch, run)));
}

test("the tokenizer gives Transformers' ids", () => {
  const tokenizer = new Tokenizer(readFileSync(join(weights, 'vocab.txt'), 'utf8'));
  expect(texts).toHaveLength(105);
  expect(texts.map((text) => tokenizer.encode(text))).toEqual(tokens);
});

test("the twin gives PyTorch's states and embeddings", async () => {
  const model = await MODELS.twin.open();
  const cases = await torch.load(join(exported, 'cases.safetensors'));
  for (const call of [0, 1, 2, 3]) {
    const outputs = model.forward(cases[`${call}.input.input_ids`], cases[`${call}.input.attention_mask`]);
    Object.values(outputs).forEach((output, at) => expect_within(output, cases[`${call}.output.${at}`], 1e-4));
  }
  expect_close(embed_all(MODELS.twin.run(model)), embeddings);
  model.dispose();
});

test.each(Object.keys(MODELS))('%s in int8 is a quarter of the size, with a cosine of 0.99', async (name) => {
  const { open, run } = MODELS[name];
  const float_bytes = statSync(float_file).size;
  const model = await open();
  const before = torch.memory().bytes;
  torch.quantize_dynamic(model);
  expect(before - torch.memory().bytes).toBeGreaterThan(0.73 * float_bytes);

  const cosines = embed_all(run(model)).mul(embeddings).sum(1);
  console.log(`${name}: least cosine ${cosines.min().item().toFixed(4)}, mean ${cosines.mean().item().toFixed(4)}`);
  expect(cosines.min().item()).toBeGreaterThan(0.99);

  const saved = model.save();
  expect(saved.length).toBeLessThan(0.26 * float_bytes);
  const other = torch.quantize_dynamic(await open());
  await other.load(saved);
  const [ours, theirs] = [model, other].map((own) => embed(tokens.slice(0, 5), run(own)).data());
  expect(theirs).toEqual(ours);
  for (const own of [model, other]) own.dispose();
});
