import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

describe('torch.tensor', () => {
  test.each([
    [[Int32Array.of(1), Float32Array.of(2.5)], 'float32', [[1], [2.5]]],
    [[Uint8Array.of(1), [2.5]], 'float32', [[1], [2.5]]],
    [[Uint8Array.of(200), Int8Array.of(-1)], 'int32', [[200], [-1]]],
    [[[true], Int32Array.of(7)], 'int32', [[1], [7]]],
  ])('rows of different types give a dtype that holds them all: %#', (rows, dtype, values) => {
    const made = torch.tensor(rows);
    expect([made.dtype, made.tolist()]).toEqual([dtype, values]);
  });

  test.each([
    [1.5, 'float32', []],
    [[[1, 2, 3]], 'float32', [1, 3]],
    [[true, false], 'bool', [2]],
    [[1n, 2n], 'int64', [2]],
    [[], 'float32', [0]],
    [new Float64Array(2), 'float32', [2]],
    [new Int16Array(2), 'int32', [2]],
    [new Uint32Array(2), 'int64', [2]],
    [new Uint8ClampedArray(2), 'uint8', [2]],
    [new Int8Array(2), 'int8', [2]],
    [[new Int32Array(3), new Int32Array(3)], 'int32', [2, 3]],
  ])('gives %o its dtype and shape', (data, dtype, shape) => {
    expect(torch.tensor(data)).toMatchObject({ dtype, shape });
  });

  test('copies only the window of a typed array', () => {
    const whole = Float32Array.of(1, 2, 3, 4, 5, 6);
    const tensor = torch.tensor(whole.subarray(1, 5), { shape: [2, 2] });
    whole.fill(0);
    expect(tensor.tolist()).toEqual([
      [2, 3],
      [4, 5],
    ]);
  });

  test('converts to the dtype asked for', () => {
    expect(torch.tensor([2 ** 40 + 1, -1.9], { dtype: 'int64' }).tolist()).toEqual([2 ** 40 + 1, -1]);
    expect(torch.tensor(Uint8Array.of(0, 7), { dtype: 'bool' }).data()).toEqual(Uint8Array.of(0, 1));
    expect(torch.tensor(Uint32Array.of(2 ** 32 - 1)).item()).toBe(2 ** 32 - 1);
    expect(torch.tensor([1, 2], { dtype: 'complex64' }).data()).toEqual(Float32Array.of(1, 0, 2, 0));
    expect(torch.tensor(Float32Array.of(1, 2), { dtype: 'complex64' }).imag.tolist()).toEqual([2]);
  });

  test.each([
    [() => torch.tensor([[1], [2, 3]]), /must have 1 items/],
    [() => torch.tensor(['a']), /'data' must hold numbers/],
    [() => torch.tensor([1, 2], { shape: [3] }), /shape \[3\] must hold the 2 elements/],
    [() => torch.tensor([1], { dtype: 'float64' }), /'dtype' must be one of/],
    [() => torch.tensor([1], { shpae: [1] }), /unknown argument 'shpae'/],
    [() => torch.tensor([300], { dtype: 'uint8' }), /uint8 cannot hold 300/],
    [() => torch.tensor([NaN], { dtype: 'int64' }), /int64 cannot hold NaN/],
    [() => new torch.Tensor(3), /torch\.tensor/],
  ])('refuses bad input: %s', (make, message) => {
    expect(make).toThrow(message);
  });
});

describe('reading elements', () => {
  test("JavaScript's operators see the number in a tensor of one element, and refuse any other", () => {
    expect([torch.tensor(3) > 2, Number(torch.tensor([[1.5]])), `${torch.tensor(3)}`]).toEqual([
      true,
      1.5,
      'tensor(3.)',
    ]);
    expect(() => torch.ones(2) * 2).toThrow(/one element.*mul/);
  });

  test("Python's way to replace a weight is refused, not ignored", () => {
    expect(() => (torch.ones(2).data = torch.zeros(2))).toThrow(/cannot be assigned.*copy_/);
  });

  test('data is a row-major copy, whatever the strides', () => {
    const transposed = torch.arange(6).view(2, 3).T;
    expect(transposed.data()).toEqual(BigInt64Array.of(0n, 3n, 1n, 4n, 2n, 5n));
    const into = new Float32Array(6);
    expect(transposed.float().data(into)).toBe(into);
    expect([...into]).toEqual([0, 3, 1, 4, 2, 5]);
    expect(() => transposed.data(into)).toThrow(/must be a BigInt64Array\(6\)/);
  });

  test('a result is intact after memory grows', () => {
    const tensor = torch.tensor([1, 2, 3]);
    const copy = tensor.data();
    torch.zeros(torch.memory().heap_bytes / 4).dispose();
    expect([[...copy], tensor.tolist()]).toEqual([
      [1, 2, 3],
      [1, 2, 3],
    ]);
  });

  test('numbers are never rounded silently', () => {
    const large = torch.tensor([2n ** 53n + 1n]);
    expect(large.data()[0]).toBe(2n ** 53n + 1n);
    expect(() => large.item()).toThrow(/2⁵³/);
    expect(() => large.tolist()).toThrow(/2⁵³/);
    expect(() => torch.zeros(2).item()).toThrow(/one element, got 2/);
  });

  test('copy_ takes a typed array, and writes through a view', () => {
    const base = torch.zeros(2, 2);
    const view = base.T;
    expect(view.copy_(Float32Array.of(1, 2, 3, 4))).toBe(view);
    expect([...base.data()]).toEqual([1, 3, 2, 4]);
    expect(() => view.copy_(new Float32Array(3))).toThrow(/3 elements/);
  });
});

describe('arguments', () => {
  test('go by position, by name or both, and undefined is omitted', () => {
    const x = torch.ones(2, 3);
    expect(x.sum(1, true).shape).toEqual([2, 1]);
    expect(x.sum({ dim: 1, keepdim: true }).shape).toEqual([2, 1]);
    expect(torch.sum({ input: x, dim: 0, keepdim: undefined }).shape).toEqual([3]);
    expect(x.flatten(undefined, 0).shape).toEqual([2, 3]);
    expect(torch.zeros(2, 3, { dtype: 'int32' })).toMatchObject({ shape: [2, 3], dtype: 'int32' });
  });

  test.each([
    [(x) => x.sum({ axis: 1 }), /sum: unknown argument 'axis'/],
    [(x) => x.unsqueeze(0.5), /unsqueeze: argument 'dim' must be an integer, got 0.5/],
    [(x) => x.unsqueeze(0, { dim: 1 }), /'dim' was given twice/],
    [(x) => x.unsqueeze(), /'dim' is missing/],
    [(x) => x.unsqueeze(0, 1), /at most 2 arguments/],
    [(x) => x.add(new Float32Array(2)), /'other' must be .*got an instance of Float32Array/],
    [(x) => x.to('cuda'), /to: argument .*'cuda'/],
    [() => torch.zeros(1, { requires_grad: true }), /'requires_grad' is not supported/],
  ])('a wrong one is a TypeError that names it: %s', (call, message) => {
    expect(() => call(torch.ones(2))).toThrow(TypeError);
    expect(() => call(torch.ones(2))).toThrow(message);
  });

  test('a whole number is an int only beside int64 and int32', () => {
    expect(torch.tensor(Uint8Array.of(0)).sub(128).tolist()).toEqual([-128]);
    expect(torch.tensor(Uint8Array.of(0)).sub(128n).tolist()).toEqual([128]);
    expect(torch.tensor(Int32Array.of(1)).mul(2).dtype).toBe('int32');
    expect(torch.arange(3).mul(0.5).dtype).toBe('float32');
    expect(torch.full([1], 3).dtype).toBe('float32');
  });

  test('negative zero keeps its sign as a float, and is zero as an int', () => {
    expect(torch.ones(1).div(-0).item()).toBe(-Infinity);
    expect(torch.arange(3).add(-0).index(-0)).toMatchObject({ dtype: 'int64', shape: [] });
  });

  test('a getter among them may call Torchlet', () => {
    const x = torch.ones(2, 3);
    const dims = [0];
    Object.defineProperty(dims, 0, { get: () => torch.ones(5).add(1).dim() });
    expect(x.sum(dims).tolist()).toEqual([3, 3]);
  });

  test('one that contains itself is refused', () => {
    const loop = [];
    loop.push(loop, loop);
    expect(() => torch.cat(loop)).toThrow(/contains itself/);
  });
});

describe('in-place ops', () => {
  test('return their tensor and write through views', () => {
    const base = torch.ones(2, 2);
    const column = base.index(':', 0);
    expect(base.mul_(2)).toBe(base);
    column.add_(1);
    expect([...base.data(), ...column.data()]).toEqual([3, 2, 3, 2, 3, 3]);
  });

  test('change nothing when they fail', () => {
    const integers = torch.arange(3);
    expect(() => integers.add_(0.5)).toThrow(/must fit the tensor's dtype/);
    expect(() => integers.index_put_([[0, 7]], 9)).toThrow(/index 7 is out of range/);
    expect(() => integers.expand(2, 3).add_(1)).toThrow(/expanded/);
    expect(integers.tolist()).toEqual([0, 1, 2]);
  });
});

describe('failure', () => {
  test('100,000 caught errors leave memory flat, and the next call works', () => {
    const [a, b] = [torch.ones(2), torch.ones(3)];
    const before = torch.memory();
    let caught = 0;
    for (let count = 0; count < 100_000; count += 1) {
      try {
        a.add(b);
      } catch (error) {
        caught += Number(error instanceof Error && error.message.startsWith('add: shapes must broadcast'));
      }
    }
    expect(caught).toBe(100_000);
    expect(torch.memory().heap_bytes).toBe(before.heap_bytes);
    expect(a.add(a).tolist()).toEqual([2, 2]);
  });

  test('a size that cannot be allocated is an error, not a wrapped size', () => {
    expect(() => torch.zeros(65536, 65536)).toThrow(/out of memory/);
    expect(() => torch.zeros(2 ** 40, 2 ** 40)).toThrow(/less than 2³¹/);
    expect(() => torch.zeros(-1)).toThrow(/negative/);
    expect(torch.ones(2).sum().item()).toBe(2);
  });
});
