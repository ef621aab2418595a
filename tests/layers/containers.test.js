import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { describe, expect, test } from 'vitest';

const names = (named) => named.map(([name]) => name);

describe.each([
  ['Sequential', (modules) => new nn.Sequential(modules)],
  ['ModuleList', (modules) => new nn.ModuleList(modules)],
])('%s', (_, make) => {
  test('names its items by position after insert, set and pop', () => {
    const [a, b, c, d] = [new nn.ReLU(), new nn.Tanh(), new nn.Linear(1, 1), new nn.Sigmoid()];
    const sequence = make([a, b]).insert(-1, c).set(0, d);
    expect(Object.keys(sequence.state_dict())).toEqual(['1.weight', '1.bias']);
    expect(sequence.pop(0)).toBe(d);
    expect(Object.keys(sequence.state_dict())).toEqual(['0.weight', '0.bias']);
    expect(sequence.at(0)).toBe(c);
    expect(sequence.pop(-1)).toBe(b);
    expect(sequence.length).toBe(1);
  });

  test('is unchanged by a refused change', () => {
    const sequence = make([new nn.ReLU()]);
    expect(() => sequence.insert(2, new nn.Tanh())).toThrow(RangeError);
    expect(() => sequence.insert(0, 'text')).toThrow(TypeError);
    expect(() => sequence.insert(0, sequence)).toThrow(/contain itself/);
    expect(() => sequence.pop(1)).toThrow(RangeError);
    expect(names(sequence.named_children())).toEqual(['0']);
  });

  test('holds ten thousand items', () => {
    const [sequence, item] = [make([]), new nn.Identity()];
    for (let count = 0; count < 10_000; count += 1) sequence.append(item);
    expect(sequence.length).toBe(10_000);
    expect(sequence.at(9_999)).toBe(item);
    sequence.dispose();
  });
});

test('a Sequential runs what was inserted, in its place', () => {
  const model = new nn.Sequential(new nn.ReLU()).insert(0, new nn.Flatten(0));
  expect(model.forward(torch.tensor([[-1], [2]])).tolist()).toEqual([0, 2]);
  expect(() => new nn.Sequential(['named', new nn.ReLU()]).insert(0, new nn.Tanh())).toThrow(/have names/);
});

test('a ModuleDict keeps its order, and any key', () => {
  const linear = new nn.Linear(1, 1, false);
  const dict = new nn.ModuleDict({ b: new nn.ReLU(), keys: linear }).update([['a', new nn.Tanh()]]);
  expect([...dict]).toEqual(['b', 'keys', 'a']);
  expect(dict.get('keys')).toBe(linear);
  expect(Object.keys(dict.clone().state_dict())).toEqual(['keys.weight']);
  expect(dict.pop('keys')).toBe(linear);
  expect([dict.has('keys'), dict.length]).toEqual([false, 2]);
  expect(String(new nn.ModuleDict(dict))).toBe('ModuleDict(\n  (b): ReLU()\n  (a): Tanh()\n)');
  expect(() => dict.get('c')).toThrow(/no key 'c'/);
  expect(() => dict.set('c', 1)).toThrow(TypeError);
});

test('a ParameterList makes parameters of tensors, and prints as in PyTorch', () => {
  const tensor = torch.ones(2);
  const list = new nn.ParameterList([tensor]);
  expect(String(list)).toBe('ParameterList(  (0): Parameter containing: [torch.float32 of size 2])');
  list.append(new nn.Parameter(torch.zeros(1, 3)));
  tensor.fill_(5);
  expect(list.at(0)).toBeInstanceOf(nn.Parameter);
  expect([...list.clone()].map((item) => item.tolist())).toEqual([[5, 5], [[0, 0, 0]]]);
  expect(names(list.named_parameters())).toEqual(['0', '1']);
  expect(() => list.at(2)).toThrow(RangeError);
});

test('a ParameterDict sorts an object, but not pairs', () => {
  const entries = { b: torch.ones(2, 3), a: torch.tensor(1) };
  expect(new nn.ParameterDict(Object.entries(entries)).keys()).toEqual(['b', 'a']);
  expect(String(new nn.ParameterDict(entries)).split('\n')).toEqual([
    'ParameterDict(',
    '    (a): Parameter containing: [torch.FloatTensor of size ]',
    '    (b): Parameter containing: [torch.FloatTensor of size 2x3]',
    ')',
  ]);
});
