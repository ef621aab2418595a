// The parsers that are fuzzed, and which of our own test files each starts from.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT } from '../../scripts/run.js';

const CHECKPOINTS = ['tests/loading/checkpoints', 'tests/loading/variants'];

const files_in = (folders, pattern) =>
  folders.flatMap((folder) =>
    readdirSync(join(ROOT, folder))
      .filter((name) => pattern.test(name))
      .map((name) => join(ROOT, folder, name)),
  );

/** `most_bytes` limits an input, and seeds that are longer are cut. */
export const PARSERS = {
  pickle: { seeds: files_in(CHECKPOINTS, /\.(pt|pth|tar|ckpt|pkl|bin)$/), most_bytes: 16 << 10 },
  safetensors: { seeds: files_in([...CHECKPOINTS, 'tests/quantization'], /\.safetensors$/), most_bytes: 4 << 10 },
  npy: { seeds: files_in(CHECKPOINTS, /\.np[yz]$/), most_bytes: 8 << 10 },
  pt2: { seeds: files_in(['tests/programs/exported'], /\.pt2$/), most_bytes: 48 << 10, is_program: true },
};

/** libFuzzer's dictionary of the names that a folder's C++ looks for: its string literals that are not sentences. */
export function dictionary(folder) {
  const literals = files_in([folder], /\.cpp$/).flatMap(
    (path) => readFileSync(path, 'utf8').match(/"[\w.'<>|]{2,60}"/g) ?? [],
  );
  return [...new Set(literals)].join('\n');
}
