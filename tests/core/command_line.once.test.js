import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import * as torch from 'torchlet';
import { afterAll, expect, test } from 'vitest';

await torch.init();
const folder = mkdtempSync(join(tmpdir(), 'torchlet-'));
afterAll(() => rmSync(folder, { recursive: true }));

const program = (name) => `tests/programs/exported/${name}.pt2`;

function torchlet(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['dist/cli/main.js', ...args], { encoding: 'utf8' });
  return { status, stdout, stderr, json: args.includes('--json') ? JSON.parse(stdout) : undefined };
}

function saved(name, values) {
  const tensors = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, torch.tensor(value)]));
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
