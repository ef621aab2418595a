// Programs, inputs and files that must give an error that says what to do.
import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { utf8, zip } from '../loading/forge.js';
import { read_file } from '../support/files.js';

const bytes_of = (name) => read_file(`tests/programs/exported/${name}.pt2`);
const load = async (name) => torch.export.load(await bytes_of(name));
const is_program = (name) => name.endsWith('models/model.json');

/** The entries of a fixture, which are all deflated. */
async function unzip(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const entries = [];
  for (let at = 0; view.getUint32(at, true) === 0x04034b50;) {
    const start = at + 30 + view.getUint16(at + 26, true);
    const name = new TextDecoder().decode(bytes.subarray(at + 30, start));
    at = start + view.getUint32(at + 18, true);
    const stream = new Blob([bytes.subarray(start, at)]).stream().pipeThrough(new DecompressionStream('deflate-raw'));
    entries.push({ name, data: new Uint8Array(await new Response(stream).arrayBuffer()) });
  }
  return entries;
}

const json_of = ({ data }) => JSON.parse(new TextDecoder().decode(data));
const with_json = (entries, entry, json) =>
  zip(...entries.map((own) => (own === entry ? { name: own.name, data: utf8(JSON.stringify(json)) } : own)));

describe('a program is refused', () => {
  test('if it was exported without eval()', async () => {
    await expect(load('training')).rejects.toThrow(
      /training mode \(batch_norm, dropout\); call model.eval\(\) and export/,
    );
  });

  test('with all of its unsupported ops in one message', async () => {
    const ops = ['aten.linalg_eigvals.default', 'aten.special_bessel_j0.default', 'mine.double.default'];
    await expect(load('unsupported')).rejects.toThrow(ops.join(', '));
    expect((await torch.export.describe(await bytes_of('unsupported'))).unsupported).toEqual(ops);
  });

  test('if it would have to wrap or round to a dtype that we hold in a wider one', async () => {
    await expect(load('narrow_dtypes')).rejects.toThrow(/aten.to.dtype giving a 16-bit integer.*aten.type_as/);
  });

  test.each([7, 9])('in schema %i, by name', async (major) => {
    const entries = await unzip(await bytes_of('counter'));
    const entry = entries.find(({ name }) => is_program(name));
    const file = with_json(entries, entry, { ...json_of(entry), schema_version: { major, minor: 3 } });
    expect(() => torch.export.load_sync(file)).toThrow(`has schema ${major}.3; Torchlet reads schema 8`);
  });

  test('in the layouts that pickled the weights', async () => {
    const entries = await unzip(await bytes_of('counter'));
    const { data } = entries.find(({ name }) => is_program(name));
    const files = [
      zip({ name: 'serialized_exported_program.json', data }, { name: 'serialized_state_dict.pt', data: utf8('') }),
      zip(...entries.filter(({ name }) => !name.endsWith('_config.json'))),
    ];
    for (const file of files)
      expect(() => torch.export.load_sync(file)).toThrow(/schema 8.15 .*pickle.*2\.9 and later/);
  });

  test.each(['plain.pt', 'torchscript.pt', 'tied.safetensors'])('if it is only %s', async (name) => {
    const bytes = await read_file(`tests/loading/checkpoints/${name}`);
    expect(() => torch.export.load_sync(bytes)).toThrow(/torch\.load reads/);
  });
});

test('a Python int that a double would round is an error', async () => {
  const program = await load('large_number');
  expect(() => program.forward(torch.tensor([2n ** 53n + 1n]))).toThrow(/must stay below 2\^53/);
});

describe('a wrong input is named', () => {
  const { ones } = torch;
  const keywords = () => ({ scale: ones(2), shift: ones(1) });
  test.each([
    ['recurrent', () => [ones(1, 3, 3)], /'x' must be a tensor \(float32, shape \[1, 2, 3\]\), got .*\[1, 3, 3\]/],
    ['ranged', () => [ones(9, 2), ones(9)], /'x' must be .*\[s\d+, 2\]\), with s\d+ from 3 to 8, got .*\[9, 2\]/],
    ['ranged', () => [ones(4, 2), ones(5)], /'y' must be .*with s\d+ = 4, got .*\[5\]/],
    ['ranged', () => [ones(4), ones(4)], /'x' must be .*\[s\d+, 2\]/],
    ['ranged', () => [ones(4, 2)], /exported with the arguments \(x, y\), got 1 by position/],
    ['ranged', () => [ones(4, 2), { z: ones(4) }], /\(x, y\), got 1 by position and \(z\) by name/],
    ['derived', () => [ones(9), ones(3)], /'x' must be .*2 \* s\d+.*= 3, got .*\[9\]/],
    ['guarded', () => [ones(9)], /holds only if .*% 4.*got x: .*\[9\]/],
    ['tied', () => [ones(2)], /'ids' must be a tensor \(int64, shape \[2\]\), got .*float32/],
    ['counter', () => [1], /'x' must be a tensor/],
    ['fixed', () => [ones(2), 3, 0.5, true, 'mean', null], /'mode' must be .*sum.*as it was at export, got .*mean/],
    ['nested', () => [{ a: ones(2) }, ones(2), keywords()], /'batch' must be an object with exactly the keys \(a, b\)/],
    ['nested', () => [{ a: ones(2), b: [ones(2), [ones(5)]] }, ones(2), keywords()], /'batch\['b'\]\[1\]\[0\]' must/],
  ])('%s %#', async (name, make_arguments, message) => {
    const program = await load(name);
    expect(() => program.forward(...make_arguments())).toThrow(message);
  });
});

describe('a damaged file gives an error or a result, never a trap', () => {
  /** Whether it was refused. */
  function attempt(file, args, what) {
    let program;
    try {
      program = torch.export.load_sync(file);
      torch.scope(() => void program.forward(...args));
      return false;
    } catch (error) {
      expect(error, what).not.toBeInstanceOf(WebAssembly.RuntimeError);
      expect(error.message, what).toMatch(/\w \w/);
      expect(error.message, what).not.toMatch(/call stack|^(std::|vector|basic_string)/);
      return true;
    } finally {
      program?.dispose();
    }
  }

  /** Every place in a JSON value, as its holder and its key. */
  const places = (value) =>
    value !== null && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])])
      : [];

  /** Values of the same type, which get furthest, and then others. */
  function wrong_values(value, strings, turn) {
    if (typeof value === 'number') return [-1, value + 1, 2 ** 40];
    if (typeof value === 'string') return ['', strings[(turn * 7) % strings.length]];
    if (Array.isArray(value)) return [[], value.slice(1), [...value, ...value]];
    return [[null, {}, 3][turn % 3]];
  }

  test.each(['small_network', 'small_network.decomposed', 'derived', 'branch_on_size', 'counter.decomposed'])(
    'with any field of %s changed',
    async (name) => {
      const records = await torch.load(await read_file('tests/programs/exported/calls.pt'));
      const [{ args }] = records[name.split('.')[0]].calls;
      const entries = await unzip(await bytes_of(name));
      let refusals = 0;
      for (const entry of entries.filter((own) => own.name.endsWith('.json'))) {
        const json = json_of(entry);
        const all = places(json);
        const strings = all.map(([holder, key]) => holder[key]).filter((value) => typeof value === 'string');
        for (const [turn, [holder, key]] of all.entries()) {
          const original = holder[key];
          for (const wrong of wrong_values(original, strings, turn)) {
            holder[key] = wrong;
            refusals += attempt(with_json(entries, entry, json), args, `${turn}: ${key} = ${JSON.stringify(wrong)}`);
          }
          holder[key] = original;
        }
      }
      expect(refusals).toBeGreaterThan(100);
    },
  );

  test('cut short, or without its data', async () => {
    const bytes = await bytes_of('small_network');
    for (let size = 0; size < bytes.length; size += 61) expect(attempt(bytes.slice(0, size), [], size)).toBe(true);

    const entries = await unzip(bytes);
    const weight = entries.find(({ name }) => name.endsWith('weight_0'));
    const others = entries.filter((entry) => entry !== weight);
    expect(() => torch.export.load_sync(zip(...others))).toThrow(/weight_0/);
    expect(() => torch.export.load_sync(zip(...others, { ...weight, data: weight.data.slice(4) }))).toThrow(/storage/);
  });
});
