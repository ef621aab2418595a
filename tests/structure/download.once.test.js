// Needs the release build, which `npm test` makes.
import { expect, test } from 'vitest';

import { VARIANTS } from '../../scripts/build.js';
import { BUDGET_BYTES, measure_download } from '../../scripts/size/download.js';

const { scripts, wasm_files } = measure_download();

test.each(VARIANTS.flatMap((name) => [`torchlet-${name}.wasm`, `torchlet-${name}-threads.wasm`]))(
  '%s and all the JavaScript fit the budget, gzipped',
  (name) => {
    const { total } = wasm_files.find(({ path }) => path === name);
    expect(scripts.map(({ path }) => path)).toEqual(expect.arrayContaining(['index.js', 'worker.js']));
    expect(total, '`npm run size` shows what takes the bytes').toBeLessThanOrEqual(BUDGET_BYTES);
  },
);
