// The engines that tests and benchmarks run on.
import { existsSync } from 'node:fs';

import { find_program } from './run.js';

/** Node 20 has relaxed SIMD only behind a flag, which later versions reject. */
export const NODE_FLAGS = parseInt(process.versions.node) < 21 ? ['--experimental-wasm-relaxed-simd'] : [];

/** @returns {string | undefined} The path in `CHROMIUM`, or of an installed Chromium or Chrome. */
export function find_chromium() {
  const on_macos = ['/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'].filter((path) => existsSync(path));
  const on_path = ['chromium', 'chromium-browser', 'google-chrome'].map((name) => find_program(name));
  return [process.env.CHROMIUM, ...on_path, ...on_macos].find(Boolean);
}

export const HOW_TO_GET_CHROMIUM =
  'Install Chromium or Chrome (`apt install chromium`, `brew install --cask google-chrome`), or set CHROMIUM to its path.';
