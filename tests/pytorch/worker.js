// Replays cases on one wasm build, in a process of its own so that a trap or a hang costs only one op's results.
import { readFileSync } from 'node:fs';

import * as torch from 'torchlet';

import { describe_case, name_of, read_cases } from '../support/cases.js';
import { replay } from '../support/replay.js';
import { OFFERED } from '../support/offered.js';

const started = torch.init({ simd: process.argv[2] });
const shared_files = new Map();

function shared_cases(path) {
  if (!shared_files.has(path)) shared_files.set(path, read_cases(readFileSync(path)));
  return shared_files.get(path);
}

process.on('message', async ({ name, own_file, family_files }) => {
  await started;
  const cases = [...read_cases(readFileSync(own_file)), ...family_files.flatMap(shared_cases)].filter(
    ({ target }) => OFFERED.has(target) && name_of(target) === name,
  );
  const failures = cases.flatMap((recorded) => {
    const failure = replay(recorded);
    return failure ? [{ ...failure, call: describe_case(recorded) }] : [];
  });
  process.send({ count: cases.length, failures });
});
