import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

const ids = (values) => torch.tensor(values, { dtype: 'int64' });

test('from_pretrained shares the table, and leaves its padding row', () => {
  const table = torch.tensor([[1], [2], [4]]);
  const embedding = nn.Embedding.from_pretrained(table, { padding_idx: -1 });
  const bag = nn.EmbeddingBag.from_pretrained(table, { mode: 'sum', padding_idx: 0 });
  table.mul_(10);
  expect(embedding).toBeInstanceOf(nn.Embedding);
  expect(String(embedding)).toBe('Embedding(3, 1, padding_idx=2)');
  expect(embedding.forward(ids([2])).tolist()).toEqual([[40]]);
  expect(bag.forward(ids([[0, 1, 2]])).tolist()).toEqual([[60]]);
  expect(() => nn.Embedding.from_pretrained(torch.ones(3))).toThrow(/got shape \[3\]/);
});

test('a given table is neither shared by a clone nor brought back by reset', () => {
  const table = torch.full([2, 2], 100);
  const embedding = new nn.Embedding(2, 2, { _weight: table });
  embedding.clone().weight.zero_();
  embedding.reset();
  expect(table.sum().item()).toBe(400);
  expect(embedding.weight.abs().max().item()).toBeLessThan(10);
});
