import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

test("live tensors may weigh more than JavaScript's heap can hold", () => {
  const script = `import * as torch from 'torchlet';
    await torch.init();
    const megabytes = Array.from({ length: 700 }, (_, index) => torch.full([1 << 18], index));
    console.log(megabytes[5].mean().item() + megabytes[600].mean().item());`;
  const args = ['--max-old-space-size=400', '--input-type=module', '-e', script];
  expect(Number(execFileSync(process.execPath, args))).toBe(605);
});
