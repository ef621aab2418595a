// Puts a wasm file's functions beside those that resemble them. gzip finds a repeat only within the last 32 KB, and
// codes a near one in fewer bits, so this takes a twentieth off the download and changes nothing that runs.
import { readFileSync, statSync, writeFileSync } from 'node:fs';

import { run } from '../run.js';
import { binaryen_program } from '../toolchain.js';
import { read_functions, with_names } from './wasm_file.js';

/** Functions are compared by their phrases: the runs of this many bytes. */
const PHRASE_BYTES = 5;
/** How far back a phrase still counts for much. */
const MEMORY_BYTES = 20_000;
/** Below 1, this favours a long function over a short one that matches as well. */
const LENGTH_EXPONENT = 0.8;
/** A call to one of these takes a byte less. The link has put the most called functions there. */
const SHORT_INDICES = 128;

/** What the link may have used. Allowing more would let wasm-opt write what some engines lack. */
const FEATURES = [
  ...['bulk-memory', 'exception-handling', 'multivalue', 'mutable-globals', 'nontrapping-float-to-int'],
  ...['reference-types', 'relaxed-simd', 'sign-ext', 'simd', 'threads'],
];

/** @typedef {{ holders: Candidate[], last_seen: number }} Phrase */
/** @typedef {{ index: number, bytes: number, phrases: Phrase[], weight: number, likeness: number }} Candidate */

/**
 * @param {{ index: number, body: Buffer }[]} functions
 * @returns {Candidate[]}
 */
function find_phrases(functions) {
  /** @type {Map<number, Phrase>} */
  const known = new Map();
  return functions.map(({ index, body }) => {
    /** @type {Candidate} */
    const candidate = { index, bytes: body.length, phrases: [], weight: 0, likeness: 0 };
    for (let at = 0; at + PHRASE_BYTES <= body.length; at += 1) {
      const key = body.readUIntLE(at, PHRASE_BYTES);
      const phrase = known.get(key) ?? { holders: [], last_seen: -Infinity };
      if (phrase.holders.at(-1) === candidate) continue;
      known.set(key, phrase);
      phrase.holders.push(candidate);
      candidate.phrases.push(phrase);
    }
    candidate.weight = (candidate.phrases.length + PHRASE_BYTES) ** -LENGTH_EXPONENT;
    return candidate;
  });
}

/**
 * At each step, takes the function that is most like those just taken.
 * @param {Candidate[]} candidates
 * @returns {Map<number, number>} The position for each index.
 */
function order_by_likeness(candidates) {
  const positions = new Map();
  const left = [...candidates];
  for (let offset = 0; left.length > 0;) {
    const next =
      left[0].index < SHORT_INDICES
        ? left[0]
        : left.reduce((best, own) => (own.likeness * own.weight > best.likeness * best.weight ? own : best));
    left.splice(left.indexOf(next), 1);
    positions.set(next.index, positions.size);

    offset += next.bytes;
    const fading = Math.exp(-next.bytes / MEMORY_BYTES);
    for (const candidate of left) candidate.likeness *= fading;
    for (const phrase of next.phrases) {
      // A phrase counts for less if it was fresh already, or is so common that it always will be.
      const gain = (1 - Math.exp((phrase.last_seen - offset) / MEMORY_BYTES)) / Math.sqrt(phrase.holders.length);
      for (const holder of phrase.holders) holder.likeness += gain;
      phrase.last_seen = offset;
    }
  }
  return positions;
}

/**
 * Writes a reordered copy of a linked file, without names, unless it is up to date.
 * @param {string} linked
 * @returns {string} The copy's path.
 */
export function order_for_gzip(linked) {
  const [ranked, ordered] = ['ranked', 'ordered'].map((step) => linked.replace(/wasm$/, `${step}.wasm`));
  if ((statSync(ordered, { throwIfNoEntry: false })?.mtimeMs ?? 0) > statSync(linked).mtimeMs) return ordered;

  // wasm-opt renumbers the calls, but takes an order only through the functions' names.
  const file = readFileSync(linked);
  const functions = read_functions(file);
  const positions = order_by_likeness(find_phrases(functions));
  const ranks = functions.map(({ index }) => ({ index, name: String(positions.get(index)).padStart(6, '0') }));
  writeFileSync(ranked, with_names(file, ranks));

  const passes = ['--skip-pass=memory-packing', '--generate-global-effects', '-Os', '--reorder-functions-by-name'];
  const features = FEATURES.map((name) => `--enable-${name}`);
  run(binaryen_program('wasm-opt'), [ranked, '--low-memory-unused', ...features, ...passes, '-o', ordered]);
  return ordered;
}
