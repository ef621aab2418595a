import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import * as torch from 'torchlet';
import { afterAll, expect, test } from 'vitest';

import { find_values, pick_named } from '../../web/cli/tensors.ts';

await torch.init();
const folder = mkdtempSync(join(tmpdir(), 'torchlet-'));
afterAll(() => rmSync(folder, { recursive: true }));

const program = (name) => `tests/programs/exported/${name}.pt2`;

function torchlet(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['dist/cli/main.js', ...args], { encoding: 'utf8' });
  return { status, stdout, stderr, json: args.includes('--json') ? JSON.parse(stdout) : undefined };
}

function saved(name, values) {
  const tensors = Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, value.dtype ? value : torch.tensor(value)]),
  );
  writeFileSync(join(folder, name), torch.save(tensors));
  return join(folder, name);
}

function saved_npy(name, values) {
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${values.length},), }`.padEnd(117) + '\n';
  const parts = [
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, 'latin1'),
    Buffer.from(Float32Array.from(values).buffer),
  ];
  writeFileSync(join(folder, name), Buffer.concat(parts));
  return join(folder, name);
}

// The program gives { sum: total × scale + shift, parts: [y - 1, [total, null]] }, with total = a + b[0] × b[1][0].
const INPUTS = { 'batch.a': [1, 2], 'batch.b.0': [3, 4], 'batch.b.1.0': [2], y: [5, 6], scale: [1, 10], shift: [1] };
const OUTPUTS = { 'output.sum': [8, 101], 'output.parts.0': [4, 5], 'output.parts.1.0': [7, 10] };

test('inspect lists a checkpoint’s tensors, with their names as plain text', () => {
  const file = saved('odd.safetensors', { 'a\x1b[2Jb': [[1, 2, 3]] });
  expect(torchlet('inspect', file, '--json').json.tensors).toEqual([
    { name: 'a\x1b[2Jb', dtype: 'float32', shape: [1, 3] },
  ]);
  expect(torchlet('inspect', file).stdout).toContain('a\\u{1b}[2Jb  float32  [1, 3]');
});

test('inspect describes a program, and exits with 1 if it is unsupported', () => {
  const { status, json } = torchlet('inspect', program('nested'), '--json');
  expect([status, json.inputs[0], json.unsupported]).toEqual([
    0,
    { name: "batch['a']", dtype: 'float32', shape: [2] },
    [],
  ]);
  expect(json.ops['aten.mul.Tensor']).toBe(2);
  expect(torchlet('inspect', program('unsupported'))).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Unsupported\n {2}\S/),
  });
});

test('run takes inputs by name, by NAME= and in order, and saves the outputs', () => {
  const { y, shift, ...others } = INPUTS;
  const output = join(folder, 'out.safetensors');
  const inputs = [saved_npy('y.npy', y), saved('in.safetensors', others), `shift=${saved_npy('shift.npy', shift)}`];
  expect(
    torchlet('run', program('nested'), ...inputs.flatMap((input) => ['--input', input]), '--output', output).status,
  ).toBe(0);
  const written = Object.entries(torch.load_sync(readFileSync(output)));
  expect(Object.fromEntries(written.map(([name, tensor]) => [name, tensor.tolist()]))).toEqual(OUTPUTS);
});

test.each([
  [[8, 101], 0, 0],
  [[8, 101.0625], 0, 0.0625],
  [[8, 102], 1, 1],
  [[8, NaN], 1, 'Infinity'],
  [[8], 1, 'Infinity'],
])('check against %j exits with %i', (sum, status, largest_difference) => {
  const file = saved('io.safetensors', { ...INPUTS, ...OUTPUTS, 'output.sum': sum });
  expect(torchlet('check', program('nested'), '--expect', file, '--json')).toMatchObject({
    status,
    json: { largest_difference },
  });
});

test('a lone tensor goes where its position says, and the unnamed fill the rest', () => {
  const files = [saved('second.safetensors', { input_1: [10, 20] }), saved_npy('first.npy', [1, 2, 3, 4, 5])];
  const { stdout } = torchlet('run', program('derived'), ...files.flatMap((file) => ['--input', file]));
  expect(stdout).toBe('output = tensor([15., 29.])\n');
});

test('a name that looks like a position stands for its own input alone', () => {
  const file = new Map([['input1', torch.ones(1)]]);
  expect([...pick_named(file, ['input1', 'input2'], 'input').keys()]).toEqual(['input1']);
});

test('a number that may vary can be given by name', () => {
  const count = saved('count.safetensors', { any: torch.tensor(2n) });
  const inputs = ['--input', `count=${count}`, '--input', saved_npy('x.npy', new Array(9).fill(0))];
  expect(torchlet('run', program('dynamic_number'), ...inputs, '--json').json.outputs[0].shape).toEqual([18]);
});

test.each([
  [5n, 0],
  [6n, 1],
])('check compares a number among the outputs: against %i it exits with %i', (number, status) => {
  const x = torch.ones(4, 4);
  const outputs = torch.export.load_sync(readFileSync(program('size_arithmetic'))).forward(x);
  const named = outputs.with(4, torch.tensor(number)).map((output, at) => [`output.${at}`, output]);
  const file = saved('io.safetensors', { x, ...Object.fromEntries(named) });
  expect(torchlet('check', program('size_arithmetic'), '--expect', file).status).toBe(status);
});

test('check asks for no output that was fixed at export', () => {
  const file = saved('io.safetensors', { x: [2, 4], 'output.0': [3, 6] });
  expect(torchlet('check', program('fixed'), '--expect', file).status).toBe(0);
});

test('check tells apart integers beyond 2⁵³', () => {
  const inputs = { x: torch.tensor([2, 2, 2]), mask: torch.tensor([true, false, true]) };
  const result = torch.export.load_sync(readFileSync(program('awkward_numbers'))).forward(inputs);
  const outputs = find_values(result, 'output');
  outputs.get('output.2').add_(1); // From 2⁵³ + 3, which rounds to the same number.
  const file = saved('io.safetensors', { ...inputs, ...Object.fromEntries(outputs) });
  expect(torchlet('check', program('awkward_numbers'), '--expect', file, '--json')).toMatchObject({
    status: 1,
    json: { largest_difference: 1 },
  });
});

test.each([
  [
    () => ['--input', saved('a.safetensors', { a: [1], b: [2] })],
    /no name in .* is an input's; the program takes x, y/,
  ],
  [() => new Array(2).fill(`--input=y=${saved_npy('y.npy', [1])}`), /'y' was given twice/],
  [() => ['--output', join(folder, 'y.npy')], /--output writes safetensors/],
])('run refuses what it would have to ignore: %#', (args, message) => {
  expect(torchlet('run', program('derived'), ...args())).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test('bench makes up inputs to fit those that are given', () => {
  const args = ['--input', saved_npy('x.npy', [1, 2, 3, 4, 5]), '--seconds', '0', '--json'];
  expect(torchlet('bench', program('derived'), ...args).json.invented_inputs).toEqual(['y [2]']);
});

test('bench says what a fused op stands for', () => {
  expect(torchlet('bench', program('tempt_convolutions'), '--seconds', '0').stdout).toContain('convolution with');
});

test('bench makes up inputs, and counts each op in a call', () => {
  const { json } = torchlet('bench', program('nested'), '--seconds', '0', '--json');
  expect(json.invented_inputs).toHaveLength(6);
  expect(Object.fromEntries(json.ops.map(({ name, calls }) => [name, calls]))).toEqual({ mul: 2, add: 2, sub: 1 });
  expect(Object.keys(json.milliseconds)).toEqual(['best', 'median', 'p95']);
});

test.each([
  ['derived', ['x [21]', 'y [10]']],
  ['dynamic_number', ['x [9]', 'count []']],
])('bench makes up the dynamic inputs of %s', (name, invented) => {
  expect(torchlet('bench', program(name), '--seconds', '0', '--json').json.invented_inputs).toEqual(invented);
});

test.each([
  [['--help'], 0, /^$/],
  [[], 2, /command must be one of/],
  [['run', program('nested'), '--frob'], 2, /--frob/],
  [['inspect', program('nested'), '--expect', 'x'], 2, /inspect has no option --expect/],
  [['run', program('nested')], 2, /no tensor was given for the input 'batch.a'/],
  [['run', program('unsupported')], 3, /does not support/],
  [['inspect', 'missing.pt'], 3, /missing\.pt/],
])('%j exits with %i', (args, status, message) => {
  expect(torchlet(...args)).toMatchObject({ status, stderr: expect.stringMatching(message) });
});
