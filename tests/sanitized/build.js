// Builds with AddressSanitizer and UBSan, into build/sanitized. The package built there stands in for dist/.
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';

import { BUILD } from '../../scripts/build.js';
import { bundle_entry } from '../../scripts/bundle.js';
import { run } from '../../scripts/run.js';
import { build_environment, install_npm_packages } from '../../scripts/toolchain.js';

export const SANITIZED = join(BUILD, 'sanitized');
export const SANITIZED_PACKAGE = join(SANITIZED, 'dist', 'index.js');

/** Builds CMake targets. `settings` are more of CMake's arguments. */
export function build_sanitized(targets, settings = []) {
  install_npm_packages();
  const env = build_environment();
  if (settings.length > 0 || !existsSync(join(SANITIZED, 'build.ninja'))) {
    const sanitize = `-DCMAKE_PROJECT_torchlet_INCLUDE=${join(import.meta.dirname, 'build.cmake')}`;
    run('emcmake', ['cmake', '-B', SANITIZED, '-GNinja', sanitize, '-DTORCHLET_LINK_FLAGS=-O0', ...settings], env);
  }
  run('cmake', ['--build', SANITIZED, '--target', ...targets], env);
}

/** Bundles the target `torchlet-relaxed`, which is the only variant. */
export async function bundle_sanitized() {
  const linked = join(SANITIZED, 'bindings', 'torchlet-relaxed');
  await bundle_entry('index', { outfile: SANITIZED_PACKAGE, alias: { '#emscripten': `${linked}.js` } });
  copyFileSync(`${linked}.wasm`, join(SANITIZED, 'dist', 'torchlet-relaxed.wasm'));
}
