// `node replay.js PARSER FOLDER`. Loads each file with the real package, which has its own stack, allocator and
// optimisations, and the JavaScript that the fuzzer lacks.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import * as torch from 'torchlet';

import { fault_in } from '../abuse/faults.js';
import { PARSERS } from './parsers.js';

const [name, folder] = process.argv.slice(2);
const load = PARSERS[name].is_program ? (bytes) => torch.export.load_sync(bytes).dispose() : torch.load_sync;

await torch.init({ max_memory: 256 << 20 });
const files = readdirSync(folder).map((file) => join(folder, file));
for (const file of files) {
  try {
    torch.scope(() => void load(readFileSync(file)));
  } catch (error) {
    if (!fault_in(error)) continue;
    console.error(`FAIL ${file}: ${fault_in(error)}`);
    process.exitCode = 1;
  }
}
console.log(`${name}: gave ${files.length} files to the real package`);
