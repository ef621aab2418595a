// The engines that tests and benchmarks run on.
import { existsSync } from 'node:fs';

import { find_program } from './run.js';

/** Node 20 has relaxed SIMD only behind a flag, which later versions reject. */
export const NODE_FLAGS = parseInt(process.versions.node) < 21 ? ['--experimental-wasm-relaxed-simd'] : [];

/**
 * @param {string | undefined} setting
 * @param {string[]} names Of programs on PATH.
 * @param {string} on_macos
 */
const find_browser = (setting, names, on_macos) =>
  [setting, ...names.map((name) => find_program(name)), existsSync(on_macos) ? on_macos : undefined].find(Boolean);

/** @returns {string | undefined} The path in `CHROMIUM`, or of an installed Chromium or Chrome. */
export const find_chromium = () =>
  find_browser(
    process.env.CHROMIUM,
    ['chromium', 'chromium-browser', 'google-chrome'],
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  );

/** @returns {string | undefined} The path in `FIREFOX`, or of an installed Firefox. */
export const find_firefox = () =>
  find_browser(process.env.FIREFOX, ['firefox-esr', 'firefox'], '/Applications/Firefox.app/Contents/MacOS/firefox');

export const HOW_TO_GET_FIREFOX =
  'Install Firefox (`apt install firefox-esr`, `brew install --cask firefox`), or set FIREFOX to its path.';

export const HOW_TO_GET_CHROMIUM =
  'Install Chromium or Chrome (`apt install chromium`, `brew install --cask google-chrome`), or set CHROMIUM to its path.';
