// An exported program as a module: its tensors, its copies and its memory.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { read_file } from '../support/files.js';

const bytes_of = (name) => read_file(`tests/programs/exported/${name}.pt2`);
const load = async (name) => torch.export.load(await bytes_of(name));
const image = () => torch.arange(32).sin().view(1, 2, 4, 4);

/** `small_network` in eager layers. */
class Port extends nn.Module {
  conv = new nn.Conv2d(2, 3, 3, { padding: 1 });
  bn = new nn.BatchNorm2d(3);
  fc = new nn.Linear(3, 2);

  forward(x) {
    return this.fc.forward(this.bn.forward(this.conv.forward(x)).relu().mean([2, 3]));
  }
}

function expect_like_port(program) {
  const port = new Port().eval();
  port.load_state_dict(program.state_dict());
  expect_close(program.forward(image()), port.forward(image()));
}

describe.each(['small_network', 'small_network.decomposed'])('what was folded in %s follows', (name) => {
  test.each([
    ['load_state_dict', (program) => program.load_state_dict(new Port().state_dict())],
    ['a write to a filter', (program) => program.conv.weight.mul_(-2)],
    ['a write to part of a statistic', (program) => program.bn.running_mean.narrow(0, 0, 2).fill_(-3)],
    ['a write to a bias', (program) => program.fc.bias.add_(1)],
    ['a write to a transposed weight', (program) => program.fc.weight.t().add_(1)],
    ['a filter turned in place', (program) => program.conv.weight.transpose_(2, 3)],
    ['assignment', (program) => (program.bn.bias = new nn.Parameter(torch.full([3], 5.5)))],
    ['a new child', (program) => (program.fc = new nn.Linear(3, 2))],
  ])('%s', async (_, change) => {
    const program = await load(name);
    const before = program.forward(image()).tolist();
    change(program);
    expect(program.forward(image()).tolist()).not.toEqual(before);
    expect_like_port(program);
  });
});

test('a buffer carries state, which load_state_dict resets', async () => {
  for (const name of ['counter', 'counter.decomposed']) {
    const counter = await load(name);
    expect([1, 1].map((step) => counter.forward(torch.full([1], step, { dtype: 'float32' })).item())).toEqual([11, 12]);
    counter.load_state_dict({ n: torch.zeros(1) });
    expect(counter.forward(torch.ones(1)).item()).toBe(1);
  }
});

test('a buffer that forward writes to can be its input too', async () => {
  const program = await load('state_as_input');
  const expected = program.last.mul(2);
  expect_close(program.forward(program.last), expected);
});

test('constants and buffers that are not persistent stay out of the state', async () => {
  const program = await load('constants');
  expect(Object.keys(program.state_dict())).toEqual(['weight', 'kept']);
  expect(program.parameters()).toHaveLength(1);
});

test('tied weights stay tied, also in a clone', async () => {
  const program = await load('tied');
  for (const own of [program.clone(), program]) {
    own.embed.weight.fill_(2);
    expect(own.forward(torch.tensor([0, 1], { dtype: 'int64' })).tolist()).toEqual(Array(2).fill([12, 12, 12, 12]));
    expect(own.parameters()).toHaveLength(1);
  }
});

test('a clone has state of its own, and outlives the original', async () => {
  const counter = await load('counter');
  counter.forward(torch.ones(1));
  const copy = counter.clone();
  expect(counter.forward(torch.full([1], 0.5)).item()).toBe(11.5);
  counter.dispose();
  expect(copy.forward(torch.ones(1)).item()).toBe(12);
  expect(() => counter.forward(torch.ones(1))).toThrow(/dispose/);
});

test.each(['small_network', 'branches', 'tempt_folding'])(
  'dispose frees all of %s, also after an error',
  async (name) => {
    const bytes = await bytes_of(name);
    const before = torch.memory();
    torch.scope(() => {
      const program = torch.export.load_sync(bytes);
      program.forward(name === 'small_network' ? image() : torch.ones(2, 3));
      expect(() => program.forward(torch.ones(7))).toThrow(/argument/);
      program.dispose();
    });
    expect(torch.memory().bytes).toBeLessThanOrEqual(before.bytes);
    expect(torch.memory().tensors).toBeLessThanOrEqual(before.tensors);
  },
);

test('a program is a child like any other', async () => {
  const program = await load('small_network');
  const model = new nn.Sequential(program, new nn.Tanh());
  expect(Object.keys(model.state_dict())).toContain('0.bn.running_var');
  expect_close(model.forward(image()), program.forward(image()).tanh());

  const copy = model.clone();
  const before = model.forward(image());
  model.load_state_dict(new nn.Sequential(new Port()).state_dict());
  expect_like_port(program);
  expect_close(copy.forward(image()), before);
});

test('a program refuses to run in training mode', async () => {
  const program = await load('small_network');
  expect(() => program.train().forward(image())).toThrow(/call eval\(\)/);
  expect_like_port(program.eval());
});

test('any argument may go by name', async () => {
  const program = await load('ranged');
  const [x, y] = [torch.rand(3, 2), torch.rand(3)];
  for (const args of [[x, { y }], [{ y, x }]]) expect_close(program.forward(...args), x.mul(y.unsqueeze(1)));
});

test('describe gives the inputs, their ranges and the ops', async () => {
  const { inputs, outputs, ranges, ops, schema, unsupported } = await torch.export.describe(await bytes_of('ranged'));
  const [batch] = Object.keys(ranges);
  expect(ranges).toEqual({ [batch]: [3, 8] });
  expect(inputs).toEqual([
    { name: 'x', dtype: 'float32', shape: [batch, 2] },
    { name: 'y', dtype: 'float32', shape: [batch] },
  ]);
  expect(outputs).toEqual([{ name: 'output', dtype: 'float32', shape: [batch, 2] }]);
  expect([ops['aten.mul.Tensor'], schema, unsupported]).toEqual([1, '8.15', []]);
});
