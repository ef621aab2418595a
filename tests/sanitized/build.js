// Builds with AddressSanitizer and UBSan, into build/sanitized. The package built there stands in for dist/.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';

import { BUILD } from '../../scripts/build.js';
import { bundle_entry } from '../../scripts/bundle.js';
import { build_targets } from '../../scripts/cmake.js';
import { install_npm_packages } from '../../scripts/toolchain.js';

export const SANITIZED = join(BUILD, 'sanitized');
export const SANITIZED_PACKAGE = join(SANITIZED, 'dist', 'index.js');

/** Builds CMake targets. `settings` are more of CMake's, each as `NAME=value`. */
export function build_sanitized(targets, settings = []) {
  install_npm_packages();
  const sanitize = `CMAKE_PROJECT_torchlet_INCLUDE=${join(import.meta.dirname, 'build.cmake')}`;
  build_targets(SANITIZED, [sanitize, 'TORCHLET_LINK_FLAGS=-O0', ...settings], targets);
}

/** Bundles the target `torchlet-relaxed`, which is the only variant. */
export async function bundle_sanitized() {
  const linked = join(SANITIZED, 'bindings', 'torchlet-relaxed');
  await bundle_entry('index', { outfile: SANITIZED_PACKAGE, alias: { '#emscripten': `${linked}.js` } });
  copyFileSync(`${linked}.wasm`, join(SANITIZED, 'dist', 'torchlet-relaxed.wasm'));
}
