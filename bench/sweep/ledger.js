// Keeps a sweep's outcomes in a file, so that it can be timed in pieces, and sums them up.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

import { print_cells, print_titles } from '../table.js';

/**
 * @typedef {import('./play.js').Outcome} Outcome
 * @typedef {Outcome & { times: number[] }} Timed
 */

const WORST_SHOWN = 25;

/** @param {Timed} outcome */
const multiples = ({ times: [eager, program, onnx] }) => [onnx / eager, onnx / program];
/** @param {Timed} outcome */
const lower_multiple = (outcome) => Math.min(...multiples(outcome));
/** @type {(outcome: Outcome) => outcome is Timed} */
const is_timed = (outcome) => outcome.times !== undefined;
/** @param {Outcome} outcome */
const family_of = ({ label }) => label.split(':')[0];
/** @param {number[]} values */
const geometric_mean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/**
 * @param {string} name
 * @param {Timed[]} rows
 */
function print_family(name, rows) {
  const means = [0, 1].map((way) => geometric_mean(rows.map((row) => multiples(row)[way])).toFixed(2));
  const lower = rows.map(lower_multiple);
  const below = [1, 0.9].map((bar) => lower.filter((multiple) => multiple < bar).length);
  print_cells(name, rows.length, ...means, ...below, Math.min(...lower).toFixed(2));
}

export class Ledger {
  /** @type {Map<string, Outcome>} */
  #outcomes = new Map();
  #path;

  /** @param {string} path */
  constructor(path) {
    this.#path = path;
    if (existsSync(path)) this.#outcomes = new Map(JSON.parse(readFileSync(path, 'utf8')));
  }

  /** @param {string} label */
  has(label) {
    return this.#outcomes.has(label);
  }

  /** @param {Outcome} outcome */
  record(outcome) {
    this.#outcomes.set(outcome.label, outcome);
    this.#save();
  }

  /**
   * Drops those of these rows that failed, or whose multiple is below `bar`.
   * @param {string[]} labels
   * @param {number} bar
   */
  forget(labels, bar) {
    for (const outcome of this.#among(labels)) {
      if (outcome.fault || (is_timed(outcome) && lower_multiple(outcome) < bar)) this.#outcomes.delete(outcome.label);
    }
    this.#save();
  }

  /**
   * Prints the worst of these rows, each family's summary and any failures. Returns how many are Torchlet's.
   * @param {string[]} labels
   */
  print(labels) {
    const outcomes = this.#among(labels);
    const timed = outcomes.filter(is_timed).sort((a, b) => lower_multiple(a) - lower_multiple(b));
    print_titles(['Eager', '.pt2', 'ORT, µs', 'Worst rows'], ['Worst rows']);
    for (const row of timed.slice(0, WORST_SHOWN)) {
      print_cells(...multiples(row).map((multiple) => multiple.toFixed(2)), row.times[2].toFixed(0), row.label);
    }

    console.log('');
    print_titles(['Family', 'Rows', 'Eager', '.pt2', 'Below 1', 'Below 0.9', 'Worst'], ['Family']);
    for (const family of new Set(outcomes.filter(is_timed).map(family_of))) {
      print_family(
        family,
        timed.filter((row) => family_of(row) === family),
      );
    }
    print_family('all', timed);

    console.log('');
    for (const { label, remark } of outcomes) if (remark) console.log(`ORT, ${label}: ${remark}`);
    const faults = outcomes.filter(({ fault }) => fault);
    for (const { label, fault } of faults) console.log(`FAULT, ${label}: ${fault}`);
    if (outcomes.length < labels.length) console.log(`${labels.length - outcomes.length} rows are left: run it again.`);
    return faults.length;
  }

  #save() {
    writeFileSync(this.#path, JSON.stringify([...this.#outcomes]));
  }

  /** @param {string[]} labels */
  #among(labels) {
    return labels.flatMap((label) => this.#outcomes.get(label) ?? []);
  }
}
