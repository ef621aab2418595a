// The command line of `npm run bench`, which `docs/performance.md` describes, and the folders that follow from it.
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

import { BUILD, VARIANTS } from '../scripts/build.js';
import { EXPORTS } from '../scripts/pytorch/exports.js';

const ENGINES = ['node', 'chromium'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    engine: { type: 'string', multiple: true, default: ENGINES },
    simd: { type: 'string', default: 'relaxed' },
    threads: { type: 'string', default: '1' },
    models: { type: 'string', default: process.env.TORCHLET_MODELS ?? '' },
    scoped: { type: 'boolean', default: false },
    prepare: { type: 'boolean', default: false },
    prepared: { type: 'boolean', default: false },
    sweep: { type: 'string' },
    seconds: { type: 'string', default: '3600' },
    retime: { type: 'string', default: '0' },
  },
});
export const options = values;

/** @type {(name: string, given: string[], choices: string[]) => void} */
function check_choices(name, given, choices) {
  const stray = given.find((own) => !choices.includes(own));
  if (stray !== undefined) throw new Error(`--${name} must be ${choices.join(' or ')}, got '${stray}'`);
}
check_choices('engine', options.engine, ENGINES);
check_choices('simd', [options.simd], VARIANTS);

export const pattern = positionals.join('|');
// These rows are slow, so a pattern must ask for them by their first word.
export const cold_patterns = positionals.filter((own) => /^(start-up|memory)/i.test(own));
export const has_cold_rows = !options.sweep && (positionals.length === 0 || cold_patterns.length > 0);

export const OUTPUT = join(BUILD, 'bench');
/**
 * What the first part of a row's path stands for.
 * @type {Record<string, string>}
 */
export const FOLDERS = {
  rows: join(OUTPUT, options.sweep ? `sweep-${options.sweep}` : 'rows'),
  exports: EXPORTS,
  ...(options.models ? { models: resolve(options.models) } : {}),
};
