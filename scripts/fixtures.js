// Has PyTorch record the fixtures that `npm test` replays. Run it after changing a Python file in tests/fixtures or
// tests/programs.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';

import { SMALL_PROGRAM_SCRIPT } from './pytorch/exports.js';
import { pytorch_python } from './pytorch/pythons.js';
import { files_in, record } from './pytorch/recordings.js';
import { ROOT, run } from './run.js';

const FIXTURES = join(ROOT, 'tests', 'fixtures');
const RECORDED = join(FIXTURES, 'recorded');

const sources = [FIXTURES, join(FIXTURES, 'sources')].flatMap((folder) => files_in(folder, '.py'));
const files = [...record(sources)].map(([source, path]) => ({
  name: `${basename(source, '.py')}.cases`,
  bytes: gzipSync(readFileSync(path), { level: 9 }),
}));

rmSync(RECORDED, { recursive: true, force: true });
mkdirSync(RECORDED);
for (const { name, bytes } of files) {
  writeFileSync(join(RECORDED, name), bytes);
  console.log(`${String(Math.ceil(bytes.length / 1024)).padStart(4)} KB  ${name}`);
}

const EXPORTED = join(ROOT, 'tests', 'programs', 'exported');
rmSync(EXPORTED, { recursive: true, force: true });
mkdirSync(EXPORTED);
run(pytorch_python(), ['-B', SMALL_PROGRAM_SCRIPT, EXPORTED]);
