// Configures and builds the C++.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { run } from './run.js';
import { build_environment } from './toolchain.js';

/**
 * @param {string} folder
 * @param {string[]} settings
 */
function is_configured(folder, settings) {
  if (!existsSync(join(folder, 'build.ninja'))) return false;
  // The cache has a line `NAME:TYPE=value` for each.
  const cached = readFileSync(join(folder, 'CMakeCache.txt'), 'utf8').replaceAll(/:\w+=/g, '=').split('\n');
  return settings.every((setting) => cached.includes(setting));
}

/**
 * Builds targets in a folder, which is configured first unless it has these settings already.
 * @param {string} folder
 * @param {string[]} settings Each is `NAME=value`.
 * @param {string[]} targets
 */
export function build_targets(folder, settings, targets) {
  const env = build_environment();
  if (!is_configured(folder, settings)) {
    run('emcmake', ['cmake', '-B', folder, '-GNinja', ...settings.map((setting) => `-D${setting}`)], env);
  }
  run('cmake', ['--build', folder, '--target', ...targets], env);
}
