// What only a process of its own can show: its peak memory, finalizers, limits, and a bare global scope.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

/** Runs `body` after start-up, and gives what it returns. */
function run(body, start = 'await torch.init();') {
  const script = `const torch = await import('torchlet'); const { nn } = torch; ${start}
    console.log(JSON.stringify(await (${body})(torch, nn)));`;
  return JSON.parse(execFileSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', script]));
}

test('20,000 calls with a fresh 1 MB input each stay bounded', () => {
  const { megabytes, value } = run((torch, nn) => {
    const model = new nn.Linear(512, 1);
    const samples = new Float32Array(512 * 512);
    const first = model.forward(torch.tensor(samples, { shape: [512, 512] }));
    for (let call = 0; call < 20_000; call += 1) model.forward(torch.tensor(samples, { shape: [512, 512] }));
    return { megabytes: process.resourceUsage().maxRSS / 1024, value: first.index(5).sub(model.bias).item() };
  });
  expect(value).toBe(0);
  expect(megabytes).toBeLessThan(300);
});

test('five million tiny calls stay bounded', () => {
  const { megabytes, total } = run((torch, nn) => {
    const weight = new nn.Linear(2, 2).weight;
    let total = torch.zeros(1);
    for (let call = 0; call < 5e6; call += 1) total = call % 4 === 0 ? (weight.t(), total) : total.add(1);
    return { megabytes: process.resourceUsage().maxRSS / 1024, total: total.item() };
  });
  expect(total).toBe(3.75e6);
  expect(megabytes).toBeLessThan(300);
});

test('a dropped module is freed by a finalizer', () => {
  const { bytes, heap_bytes } = run(async (torch, nn) => {
    class Model extends nn.Module {
      gain = new nn.Parameter(torch.ones(250_000));
      layers = new nn.Sequential(new nn.Linear(500, 500));
      forward(x) {
        return this.layers.forward(x);
      }
    }
    for (let round = 0; round < 200; round += 1) {
      new Model().forward(torch.ones(500));
      await new Promise((resolve) => setTimeout(resolve));
      globalThis.gc();
    }
    return torch.memory();
  });
  expect(bytes).toBeLessThan(30e6);
  expect(heap_bytes).toBeLessThan(100e6);
});

test('max_memory is honoured, and running out leaves the library working', () => {
  const { message, sum, memory } = run((torch) => {
    let message;
    try {
      torch.zeros(20e6);
    } catch (error) {
      message = error.message;
    }
    for (let call = 0; call < 200; call += 1) torch.zeros(1e6);
    return { message, sum: torch.ones(3).sum().item(), memory: torch.memory() };
  }, 'await torch.init({ max_memory: 64 * 2 ** 20 });');
  expect([message, sum]).toEqual([expect.stringMatching(/^zeros: out of memory/), 3]);
  expect(memory.max_bytes).toBe(64 * 2 ** 20);
});

test('addresses above 2 GB work', () => {
  const result = run((torch, nn) => {
    const ballast = new nn.Module();
    for (const name of ['a', 'b', 'c']) ballast.register_buffer(name, torch.zeros(1.9e8));
    const high = torch.tensor(new Float32Array(3e6).fill(2));
    const view = high.index('1:');
    for (let count = 0; count < 5000; count += 1) torch.zeros(2000);
    const layer = new nn.Linear(2, 1, { bias: false });
    layer.weight.fill_(3);
    return [
      torch.memory().heap_bytes > 2 ** 31,
      layer.forward(view.index(':2')).tolist(),
      high.data()[5],
      ballast.a.dim(),
    ];
  });
  expect(result).toEqual([true, [12], 2, 1]);
});

test('before init, a call says to call it', () => {
  const messages = run((torch, nn) => {
    const calls = [
      () => torch.zeros(1),
      () => torch.tensor([1]),
      () => new nn.ReLU(),
      () => new nn.Module(),
      torch.memory,
    ];
    return calls.map((call) => {
      try {
        return call();
      } catch (error) {
        return error.message;
      }
    });
  }, '');
  for (const message of messages) expect(message).toMatch(/await torch\.init\(\)/);
});

test('init_sync needs none of what an AudioWorklet lacks', () => {
  const start = `const wasm = new WebAssembly.Module((await import('node:fs')).readFileSync('dist/torchlet-plain.wasm'));
    for (const name of ['fetch', 'URL', 'TextDecoder', 'TextEncoder', 'atob', 'Blob', 'performance', 'setTimeout']) delete globalThis[name];
    torch.init_sync({ wasm });`;
  const result = run((torch, nn) => {
    try {
      return new nn.Linear(2, 1).forward(torch.ones(3));
    } catch (error) {
      return [error.message, torch.runtime().simd, String(torch.ones(1))];
    }
  }, start);
  expect(result).toEqual([expect.stringMatching(/^Linear: input's last dimension/), 'plain', 'tensor([1.])']);
});

test("Node's inspect prints as PyTorch does", () => {
  const text = run((torch, nn) =>
    process.getBuiltinModule('node:util').inspect([torch.tensor([1, 2.5]), new nn.ReLU()]),
  );
  expect(text).toBe('[ tensor([1.0000, 2.5000]), ReLU() ]');
});
