// The per-user cache, which every checkout shares, and installing tools into it.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

import { run } from './run.js';

export const CACHE = process.env.TORCHLET_CACHE ?? join(homedir(), '.cache', 'torchlet');

/**
 * Runs `install` unless it has already finished for this folder with this description.
 * @param {string} folder
 * @param {string} description
 * @param {() => void} install
 */
export function install_once(folder, description, install) {
  const receipt = join(folder, `.installed ${description.replace(/[^\w.]+/g, ' ')}`);
  if (existsSync(receipt)) return;
  console.log(`Installing ${description} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(CACHE, { recursive: true });
  install();
  writeFileSync(receipt, '');
}

/**
 * A micromamba environment with these conda-forge packages.
 * @param {string} name
 * @param {string[]} packages
 * @param {(prefix: string) => void} [finish] Installs anything else that belongs there.
 * @returns {string} Its prefix.
 */
export function conda_environment(name, packages, finish) {
  const prefix = join(CACHE, name);
  install_once(prefix, packages.join(' '), () => {
    run('micromamba', ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages]);
    finish?.(prefix);
  });
  return prefix;
}
