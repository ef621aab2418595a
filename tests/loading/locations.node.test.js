// Paths, and URLs on a server of this test's own.
import { once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';

import * as torch from 'torchlet';
import { afterAll, describe, expect, test } from 'vitest';

import { checkpoint, contents, FOLDER, weights } from './tiny.js';

const bytes = await checkpoint('plain.pt');
const shard = torch.save({ x: torch.tensor([1]) });
const index_of = (weight_map) => JSON.stringify({ weight_map });

const routes = {
  '/compressed.pt': (response) => response.setHeader('content-encoding', 'gzip').end(gzipSync(bytes)),
  '/broken.pt': (response) =>
    response.setHeader('content-length', bytes.length).write(bytes.subarray(0, 100), () => response.destroy()),
  '/stalled.pt': (response) => response.write(bytes.subarray(0, 100)),
  '/page.pt': (response) => response.end('<!doctype html><title>App</title>'),
  '/main/index.json?download=true': (response) => response.writeHead(302, { location: '/cache/1' }).end(),
  '/cache/1': (response) => response.end(index_of({ x: 'part #1.safetensors' })),
  '/main/part%20%231.safetensors': (response) => response.end(shard),
  '/gappy.json': (response) => response.end(index_of({ x: 'stalled.pt', y: 'absent.pt' })),
};
const server = createServer(({ url }, response) => (routes[url] ?? (() => response.writeHead(404).end()))(response));
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;
const folder = mkdtempSync(join(tmpdir(), 'torchlet-'));

afterAll(() => {
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

describe('a URL', () => {
  test('may be served compressed', async () => {
    const calls = [];
    const saved = await torch.load(new URL('/compressed.pt', origin), { on_progress: (...call) => calls.push(call) });
    expect(contents(saved)).toEqual(contents(weights));
    expect([calls[0], calls.at(-1)]).toEqual([[0, null], Array(2).fill(bytes.length)]);
  });

  test.each([
    ['/absent.pt', ': HTTP 404'],
    ['/page.pt', ': this is an HTML'],
    ['/broken.pt', ': it is incomplete'],
  ])('%s is named in its error', async (path, cause) => {
    await expect(torch.load(origin + path)).rejects.toThrow(origin + path + cause);
  });

  test('that stalls is ended by its signal', async () => {
    const loading = torch.load(`${origin}/stalled.pt`, { signal: AbortSignal.timeout(50) });
    await expect(loading).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  test('of an index finds shards beside it, not beside where it redirects to', async () => {
    expect((await torch.load(`${origin}/main/index.json?download=true`)).x.item()).toBe(1);
  });

  test('of a missing shard is named, without waiting for the others', async () => {
    await expect(torch.load(`${origin}/gappy.json`)).rejects.toThrow(`${origin}/absent.pt: HTTP 404`);
  });
});

describe('a path', () => {
  const write = (name, data) => (writeFileSync(join(folder, name), data), join(folder, name));
  write('shard.safetensors', shard);
  cpSync(`${FOLDER}/lfs_pointer.safetensors`, join(folder, 'pointer.safetensors'));

  test('may be a file URL, and an index may have Windows line ends and a byte order mark', async () => {
    const index = write('windows.json', `\ufeff\r\n${index_of({ x: 'shard.safetensors' })}\r\n`);
    expect((await torch.load(pathToFileURL(index))).x.item()).toBe(1);
  });

  test('that is missing, or a folder, is named', async () => {
    await expect(torch.load(join(folder, 'absent.pt'))).rejects.toThrow(/ENOENT.*absent\.pt/);
    await expect(torch.load(folder)).rejects.toThrow(`${folder} is a folder`);
  });

  test.each([
    [{ y: 'shard.safetensors' }, /puts 'y' in 'shard.safetensors', which does not have it/],
    [{ x: 'pointer.safetensors' }, /shard 'pointer.safetensors': this is a Git LFS pointer/],
    [{ x: '../shard.safetensors' }, /in the index's folder/],
    [{ x: join(folder, 'shard.safetensors') }, /in the index's folder/],
    [{ x: `${origin}/compressed.pt` }, /in the index's folder/],
    [{}, /no shards/],
  ])('of a faulty index is refused: %#', async (weight_map, message) => {
    await expect(torch.load(write('faulty.json', index_of(weight_map)))).rejects.toThrow(message);
  });

  test('is closed again, whether or not it loads', async () => {
    const open_files = () => readdirSync('/dev/fd').length;
    const before = open_files();
    await torch.load(`${FOLDER}/plain.pt`);
    await expect(torch.load(`${FOLDER}/truncated.pt`)).rejects.toThrow(/incomplete/);
    expect(open_files()).toBeLessThanOrEqual(before);
  });
});
