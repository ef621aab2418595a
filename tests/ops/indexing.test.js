import * as torch from 'torchlet';
import { expect, test } from 'vitest';

const ids = (values) => torch.tensor(values, { dtype: 'int64' });

test('an index out of range changes nothing', () => {
  const x = torch.zeros(3);
  for (const write of [
    () => x.index_put_([ids([0, 3])], 1),
    () => x.scatter_(0, ids([0, -1]), 1),
    () => x.index_add_(0, ids([0, 2 ** 40]), torch.ones(2)),
    () => x.scatter_reduce_(0, ids([0, 3]), torch.ones(2), 'prod', { include_self: false }),
  ]) {
    expect(write).toThrow(RangeError);
  }
  expect(x.tolist()).toEqual([0, 0, 0]);
});

test('accumulate adds once for each repeated index', () => {
  expect(
    torch
      .ones(3)
      .index_put_([[0, 2, 0]], torch.tensor([1, 2, 4]), true)
      .tolist(),
  ).toEqual([6, 1, 3]);
});

test('a tensor may be its own index and values', () => {
  const x = ids([1, 2, 0]);
  expect(x.scatter_(0, x, x).tolist()).toEqual([0, 1, 2]);
});

test('in-place shape changes keep the storage, and leave other views alone', () => {
  const x = torch.zeros(2, 3);
  const view = x.detach();
  expect(x.t_().unsqueeze_(0)).toBe(x);
  x.index_put_([0, 2, 1], 7);
  expect([x.shape, view.shape, view.index(1, 2).item()]).toEqual([[1, 3, 2], [2, 3], 7]);
});

test("channels_last has PyTorch's strides, which cat keeps", () => {
  const format = { memory_format: 'channels_last' };
  const x = torch.randn(2, 3, 4, 5).contiguous(format);
  expect([x.stride(), x.is_contiguous(), x.is_contiguous(format)]).toEqual([[60, 1, 15, 3], false, true]);
  expect(torch.cat([x, x], 1).stride()).toEqual([120, 1, 30, 6]);
  expect(x.to({ memory_format: 'contiguous_format' }).stride()).toEqual([60, 20, 5, 1]);
});

test('results too large for memory are errors', () => {
  const x = torch.ones(2, 2);
  const huge = 2 ** 40;
  for (const grow of [
    () => x.repeat(huge, huge),
    () => x.repeat_interleave(ids([huge, huge]), 0),
    () => x.diag_embed(huge),
    () => x.expand(huge, 2, 2).nonzero(),
    () => x.expand(huge, 2, 2).matmul(x),
    () => x.index(ids([0]).expand(huge)),
    () => torch.ones(1).expand(huge).dot(torch.ones(1).expand(huge)),
  ]) {
    expect(grow).toThrow(RangeError);
  }
});
