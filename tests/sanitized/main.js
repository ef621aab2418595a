// `npm run test:sanitized`: the C++ tests and the out-of-memory tests, under AddressSanitizer and UBSan.
// `--pytorch [NAME...]` replays PyTorch's inputs that way instead, and `--suite [PATH...]` the JavaScript tests.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

import { print_totals, run_cpp_tests, run_vitest } from '../../scripts/suites.js';
import { build_sanitized, bundle_sanitized, SANITIZED } from './build.js';

// The other tests measure the heap, or start the package for themselves.
const SUITE = [
  'abuse/package',
  'abuse/tables',
  'fixtures',
  'layers',
  'loading',
  'ops',
  'programs',
  'properties',
  'quantization',
  'traps',
].map((name) => `tests/${name}`);

const { values: options, positionals } = parseArgs({
  options: { pytorch: { type: 'boolean' }, suite: { type: 'boolean' }, 'no-build': { type: 'boolean' } },
  allowPositionals: true,
});
const is_default = !options.pytorch && !options.suite;

if (!options['no-build']) build_sanitized(['torchlet-relaxed', ...(is_default ? ['tests-relaxed'] : [])]);
await bundle_sanitized();

// This process and all that it starts then import the sanitized package.
const substitute = pathToFileURL(join(import.meta.dirname, 'substitute.js')).href;
await import(substitute);
process.env.TORCHLET_SANITIZED = 'true';
process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ''} --import=${substitute}`;

const run_tests = (paths) => run_vitest(['--config', 'tests/sanitized/vitest.config.js', ...paths]);
const counts = [];
if (is_default) {
  counts.push(run_cpp_tests(join(SANITIZED, 'tests', 'cpp', 'tests-relaxed.cjs')), run_tests(['tests/sanitized/']));
}
if (options.suite) counts.push(run_tests(positionals.length > 0 ? positionals : SUITE));
if (options.pytorch) {
  const { compare } = await import('../pytorch/compare.js');
  counts.push(await compare(positionals, ['relaxed']));
  if (positionals.length === 0) counts.push(run_tests(['tests/pytorch/aten.pytorch.js']));
}
print_totals(counts);
