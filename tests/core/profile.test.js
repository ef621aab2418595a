import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

const calls_of = ({ ops }) => Object.fromEntries(ops.map(({ name, calls }) => [name, calls]));

test('profile counts the ops and layers of an eager model, and passes its result on', () => {
  const model = new nn.Sequential(new nn.Linear(2, 2), new nn.ReLU(), new nn.Linear(2, 3));
  const input = torch.ones(2);
  const profile = torch.profile(() => model.forward(input).add(1));
  expect(calls_of(profile)).toEqual({ Linear: 2, ReLU: 1, add: 1 });
  expect(profile.result.shape).toEqual([3]);
});

test('profile ends with an exception, and the next one starts afresh', () => {
  expect(() => torch.profile(() => torch.ones(2).view(3))).toThrow(/view/);
  expect(() => torch.profile(() => torch.profile(() => 0))).toThrow(/running already/);
  expect(calls_of(torch.profile(() => torch.zeros(1)))).toEqual({ zeros: 1 });
});
