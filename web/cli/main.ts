#!/usr/bin/env node
import { parseArgs } from 'node:util';

import * as torch from 'torchlet';

import { bench } from './bench.js';
import { check } from './check.js';
import { inspect } from './inspect.js';
import { ExitCode, printable, type Report, UsageError } from './report.js';
import { run } from './run.js';

const HELP = `Usage: torchlet COMMAND FILE [OPTIONS]

  inspect FILE                 List a checkpoint's tensors, or a .pt2 file's inputs, outputs and ops.
  run MODEL.pt2                Run it once, and print or save its outputs.
    --input [NAME=]FILE        One tensor (.npy), or several by name (.safetensors, .npz, .pt). May be repeated.
    --output FILE.safetensors  Save the outputs, as "output", "output.0", "output.logits" and so on.
  check MODEL.pt2              Compare its outputs with PyTorch's.
    --expect FILE              Holds the inputs and PyTorch's outputs, under the names that inspect shows.
    --tolerance NUMBER         A share of each output's largest value (default 0.001).
  bench MODEL.pt2              Measure its latency, and the time in each op.
    --input [NAME=]FILE        As for run. Inputs that are not given are made up.
    --seconds NUMBER           How long to spend (default 2).

  --json                       Print one JSON object, also for an error.
  --help

Exit codes: 0 success, 1 the check failed or the program is unsupported, 2 wrong usage, 3 any other error.`;

const OPTIONS = {
  input: { type: 'string', multiple: true },
  output: { type: 'string' },
  expect: { type: 'string' },
  tolerance: { type: 'string' },
  seconds: { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

const OPTIONS_OF = new Map([
  ['inspect', []],
  ['run', ['input', 'output']],
  ['check', ['expect', 'tolerance']],
  ['bench', ['input', 'seconds']],
]);

function read_number(name: string, text: string | undefined, fallback: number): number {
  const number = text === undefined ? fallback : Number(text || NaN);
  if (Number.isFinite(number) && number >= 0) return number;
  throw new UsageError(`--${name} must be a number that is not negative, got '${text!}'`);
}

async function perform(): Promise<Report> {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (values.help) return { json: { help: HELP }, lines: HELP.split('\n') };

  const [command = '', file] = positionals;
  const allowed = OPTIONS_OF.get(command);
  if (!allowed)
    throw new UsageError(`the command must be one of ${[...OPTIONS_OF.keys()].join(', ')}, got '${command}'`);
  if (file === undefined || positionals.length > 2) throw new UsageError(`${command} takes one file`);
  const stray = Object.keys(values).find((name) => name !== 'json' && !allowed.includes(name));
  if (stray) throw new UsageError(`${command} has no option --${stray}`);

  await torch.init();
  if (command === 'inspect') return inspect(file);
  if (command === 'run') return run(file, values.input ?? [], values.output);
  if (command === 'bench') return bench(file, values.input ?? [], read_number('seconds', values.seconds, 2));
  if (values.expect === undefined) throw new UsageError('check needs --expect');
  return check(file, values.expect, read_number('tolerance', values.tolerance, 1e-3));
}

const wants_json = process.argv.includes('--json');
/** JSON would hide an infinity or a NaN behind null, and refuse a BigInt. */
const needs_text = (item: unknown): boolean =>
  typeof item === 'bigint' || (typeof item === 'number' && !Number.isFinite(item));
const to_json = (value: object): string =>
  JSON.stringify(value, (_, item: unknown) => (needs_text(item) ? String(item) : item), 2);

try {
  const { json, lines, code } = await perform();
  console.log(wants_json ? to_json(json) : lines.map(printable).join('\n'));
  process.exitCode = code;
} catch (error) {
  const { message, code } = error as NodeJS.ErrnoException;
  const is_usage = error instanceof UsageError || code?.startsWith('ERR_PARSE_ARGS');
  const text = `torchlet: ${message}${is_usage ? '\nSee torchlet --help.' : ''}`;
  if (wants_json) console.log(to_json({ error: message }));
  else console.error(text.split('\n').map(printable).join('\n'));
  process.exitCode = is_usage ? ExitCode.usage : ExitCode.error;
}
