// `npm run fuzz -- [--seconds=600] [pickle safetensors npy pt2]`. Runs libFuzzer on each parser until it finds a fault
// or the time is up, and then gives all that it kept to the real package. Each run adds to build/fuzz.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';

import { BUILD, build_package } from '../../scripts/build.js';
import { NODE_FLAGS } from '../../scripts/engines.js';
import { print_totals } from '../../scripts/suites.js';
import { build_sanitized, SANITIZED } from '../sanitized/build.js';
import { dictionary, PARSERS } from './parsers.js';

const MOST_SECONDS_PER_INPUT = 60;
// A file may ask for gigabytes, and get them. Refusing sooner takes the same path as running out.
const ASAN_OPTIONS = 'max_allocation_size_mb=24';

const { values: options, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '600' }, 'no-build': { type: 'boolean' } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(PARSERS);
const unknown_name = names.find((name) => !Object.hasOwn(PARSERS, name));
if (unknown_name) throw new Error(`there is no parser '${unknown_name}'; there are ${Object.keys(PARSERS).join(', ')}`);

/** Ends the fuzzer once it stops writing new inputs to `witness`. */
function watch_for_hang(fuzzer, witness) {
  let [last_written, idle_seconds] = [undefined, 0];
  const timer = setInterval(() => {
    const written = statSync(witness, { throwIfNoEntry: false })?.mtimeMs;
    idle_seconds = written === last_written ? idle_seconds + 1 : 0;
    last_written = written;
    if (idle_seconds < MOST_SECONDS_PER_INPUT) return;
    console.error(`One input took over ${MOST_SECONDS_PER_INPUT} seconds`);
    fuzzer.kill('SIGKILL');
  }, 1000);
  fuzzer.once('exit', () => clearInterval(timer));
}

/** Says whether the parser lasted. */
async function fuzz(name) {
  const { seeds, most_bytes, is_program } = PARSERS[name];
  const corpus = join(BUILD, 'fuzz', name);
  const witness = `${corpus}.current`;
  mkdirSync(corpus, { recursive: true });
  for (const seed of seeds) copyFileSync(seed, join(corpus, basename(seed)));

  writeFileSync(`${corpus}.dictionary`, dictionary(is_program ? 'src/graph' : 'src/io'));

  const args = [
    ...[corpus, `-max_total_time=${options.seconds}`, `-max_len=${most_bytes}`, `-artifact_prefix=${corpus}.`],
    ...[
      '-detect_leaks=0',
      '-rss_limit_mb=0',
      '-verbosity=0',
      '-print_final_stats=1',
      `-dict=${corpus}.dictionary`,
      `--witness=${witness}`,
    ],
    ...(is_program ? ['--programs'] : []),
  ];
  const fuzzer = spawn(process.execPath, [...NODE_FLAGS, join(SANITIZED, 'fuzzer.cjs'), ...args], {
    env: { ...process.env, ASAN_OPTIONS },
    stdio: 'inherit',
  });
  watch_for_hang(fuzzer, witness);
  const [status] = await once(fuzzer, 'exit');
  if (status !== 0) {
    renameSync(witness, `${corpus}.finding`);
    console.error(`FAIL ${name}: the input is ${corpus}.finding`);
    return false;
  }

  const replay = [join(import.meta.dirname, 'replay.js'), name, corpus];
  return spawnSync(process.execPath, [...NODE_FLAGS, ...replay], { stdio: 'inherit' }).status === 0;
}

if (!options['no-build']) {
  await build_package();
  build_sanitized(['fuzzer'], ['TORCHLET_FUZZ=ON']);
}
const outcomes = [];
for (const name of names) outcomes.push(await fuzz(name));
print_totals(outcomes.map((lasted) => ({ passed: Number(lasted), failed: Number(!lasted) })));
