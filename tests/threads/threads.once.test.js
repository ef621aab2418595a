import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, test } from 'vitest';

import { ISOLATION, open_page } from '../../scripts/browser.js';
import { find_chromium, NODE_FLAGS } from '../../scripts/engines.js';

const LARGE_OPS = new URL('large_ops.js', import.meta.url);

/** Runs a script in a new process, which has to exit by itself, and gives what the script returns. */
function in_node(body) {
  const script = `import * as torch from 'torchlet'; import { run_large_ops } from '${LARGE_OPS}';
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const args = [...NODE_FLAGS, '--input-type=module', '-e', script];
  return JSON.parse(execFileSync(process.execPath, args, { timeout: 120_000 }));
}

async function in_page(headers, body) {
  const { page, close } = await open_page({ tests: new URL('..', import.meta.url).pathname }, headers);
  const fetched = [];
  page.on('request', (request) => fetched.push(request.url().split('/').pop()));
  try {
    const outcome = await page.evaluate(`(async () => {
      const torch = await import('torchlet');
      const { run_large_ops } = await import('/tests/threads/large_ops.js');
      ${body} })()`);
    return { outcome, fetched };
  } finally {
    await close();
  }
}

let alone;
beforeAll(() => {
  alone = in_node('await torch.init(); return run_large_ops(torch);');
});

function expect_same_results(outcome, threads) {
  expect(outcome.threads).toBe(threads);
  for (const [name, sums] of Object.entries(alone.results)) {
    expect(outcome.results[name], name).toEqual(sums.map((sum) => expect.closeTo(sum, 4)));
  }
}

describe('in Node', () => {
  test.each([
    [2, 'relaxed'],
    [3, 'plain'],
    [7, 'relaxed'],
  ])('%i threads on the %s build give the results of one, and the process exits', (threads, simd) => {
    const outcome = in_node(`await torch.init({ threads: ${threads}, simd: '${simd}' }); return run_large_ops(torch);`);
    expect_same_results(outcome, threads);
  });

  test('workers follow memory as it grows, and errors keep their messages', () => {
    const { values, message } = in_node(`await torch.init({ threads: 2 });
      const values = [];
      for (let rows = 500; rows < 200_000; rows *= 2) {
        values.push(torch.nn.functional.linear(torch.ones(rows, 64), torch.ones(128, 64)).data().at(-1));
      }
      try { torch.ones(2).add(torch.ones(3)); } catch ({ message }) { return { values, message }; }`);
    expect(values).toEqual(Array(9).fill(64));
    expect(message).toMatch(/^add: .*\[2\].*\[3\]/);
  });

  test('an idle pool uses no CPU, and wakes for the next op', () => {
    const { busy_share, value } = in_node(`await torch.init({ threads: 3 });
      torch.ones(300, 300).matmul(torch.ones(300, 300));
      const shares = [];
      while (shares.length < 50 && !(shares.at(-1) < 0.02)) {
        const before = process.cpuUsage();
        await new Promise((resolve) => setTimeout(resolve, 200));
        const { user, system } = process.cpuUsage(before);
        shares.push((user + system) / 200_000);
      }
      return { busy_share: shares.at(-1), value: torch.ones(300, 300).matmul(torch.ones(300, 300)).data().at(-1) };`);
    expect(busy_share).toBeLessThan(0.02);
    expect(value).toBe(300);
  });

  test('the wrong wasm file is an error, after which init still works', () => {
    const { messages, threads } = in_node(`const messages = [];
      const note = ({ message }) => messages.push(message);
      await torch.init({ threads: 2, wasm: 'dist/torchlet-plain.wasm' }).catch(note);
      await torch.init({ wasm: 'dist/torchlet-plain-threads.wasm' }).catch(note);
      await torch.init({ threads: 1.5 }).catch(note);
      await Promise.all([torch.init({ threads: 2 }), torch.init()]);
      return { messages, threads: torch.runtime().threads };`);
    expect(messages).toEqual([
      expect.stringMatching(/could not start 2 threads: .*shared/),
      expect.stringMatching(/is one for threads/),
      expect.stringMatching(/'threads' must be a whole number/),
    ]);
    expect(threads).toBe(2);
  });
});

describe.skipIf(!find_chromium())('in Chromium', () => {
  const RUN = 'await torch.init({ threads: 2 }); return run_large_ops(torch);';
  const is_download = (name) => /\.wasm$|^worker\.js$/.test(name);

  test('an isolated page shares the work, and downloads one wasm file', async () => {
    const { outcome, fetched } = await in_page(ISOLATION, RUN);
    expect_same_results(outcome, 2);
    expect(fetched.filter(is_download)).toEqual(['torchlet-relaxed-threads.wasm', 'worker.js']);
  });

  test("so does an isolated page's worker", async () => {
    const { outcome } = await in_page(
      ISOLATION,
      `const worker = new Worker('/tests/threads/in_worker.js', { type: 'module' });
      return (await new Promise((resolve, reject) => Object.assign(worker, { onmessage: resolve, onerror: reject }))).data;`,
    );
    expect_same_results(outcome, 2);
  });

  test('a page that is not isolated runs on one thread', async () => {
    const { outcome, fetched } = await in_page({}, RUN);
    expect_same_results(outcome, 1);
    expect(fetched.filter(is_download)).toEqual(['torchlet-relaxed.wasm']);
  });

  test('text, files and errors cross shared memory', async () => {
    const { outcome } = await in_page(
      ISOLATION,
      `await torch.init({ threads: 2 });
      const saved = torch.save({ 'a long name, with a π in it': torch.tensor([1, 2]) });
      const loaded = Object.entries(await torch.load(new Blob([saved]))).map(([name, x]) => name + x);
      try { torch.ones(2).view(3); } catch ({ message }) { return [...loaded, message]; }`,
    );
    expect(outcome).toEqual(['a long name, with a π in ittensor([1., 2.])', expect.stringMatching(/^view: /)]);
  });
});
