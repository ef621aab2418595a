// Runs the formatters, linters and type checkers. With `--fix`, only rewrites files in the formatters' style.
// With paths, clang-tidy looks at just those files.
import { execFile, execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { BUILD, build_package } from './build.js';
import { conda_environment } from './cache.js';
import { pytorch_python } from './pytorch/pythons.js';
import { npm_program, ROOT, run } from './run.js';
import { build_environment, install_npm_packages } from './toolchain.js';

const paths = process.argv.slice(2).filter((argument) => !argument.startsWith('--'));
const tools = join(conda_environment('linters', ['clang-tools=21', 'ruff']), 'bin');

/** @param {string[]} patterns */
function list_files(...patterns) {
  const listing = execFileSync('git', ['ls-files', '-co', '--exclude-standard', ...patterns], { cwd: ROOT });
  return String(listing)
    .split('\n')
    .filter((path) => path !== '' && existsSync(join(ROOT, path)));
}

/** @param {string[]} sources */
async function run_clang_tidy(sources) {
  // clang-tidy reads Emscripten's command lines, and must be told what Emscripten adds to them.
  /** @type {(program: string, ...args: string[]) => string} */
  const ask = (program, ...args) => execFileSync(program, args, { env: build_environment(), encoding: 'utf8' }).trim();
  const flags = ask('em++', '--cflags', '-fwasm-exceptions').split(/\s+/);
  const headers = ask(join(ask('em-config', 'LLVM_ROOT'), 'clang'), '--print-resource-dir');
  const extra = [...flags.slice(flags.indexOf('-target')), `-resource-dir=${headers}`].map(
    (flag) => `--extra-arg=${flag}`,
  );
  const worker = async () => {
    for (let source = sources.pop(); source; source = sources.pop()) {
      await promisify(execFile)(join(tools, 'clang-tidy'), ['-p', BUILD, '--quiet', ...extra, source], {
        cwd: ROOT,
      }).catch((/** @type {{ stdout: string, stderr: string }} */ failure) => {
        console.error(failure.stdout || failure.stderr);
        process.exitCode = 1;
      });
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, worker));
}

install_npm_packages();
if (process.argv.includes('--fix')) {
  run(join(tools, 'clang-format'), ['-i', ...list_files('*.h', '*.cpp')]);
  run(npm_program('prettier'), ['--write', '--log-level=warn', '.']);
  run(join(tools, 'ruff'), ['format', '--quiet']);
} else {
  await build_package();
  run(join(tools, 'clang-format'), ['--dry-run', '--Werror', ...list_files('*.h', '*.cpp')]);
  run(npm_program('prettier'), ['--check', '--log-level=warn', '.']);
  run(npm_program('eslint'), ['.']);
  run(npm_program('tsc'), ['-p', '.']);
  run(join(tools, 'ruff'), ['format', '--check', '--quiet']);
  run(join(tools, 'ruff'), ['check', '--quiet']);
  const python_sources = list_files('*.py', ':!tests');
  run(pytorch_python(), [
    '-m',
    'mypy',
    '--ignore-missing-imports',
    `--cache-dir=${join(BUILD, 'mypy')}`,
    ...python_sources,
  ]);
  await run_clang_tidy(
    list_files('*.cpp', ':!tests/fuzz', ':!tests/sanitized').filter(
      (path) => paths.length === 0 || paths.includes(path),
    ),
  );
}
