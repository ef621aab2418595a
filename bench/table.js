// Prints results as Markdown tables.

/** @param {(string | number)[]} cells */
export const print_cells = (...cells) => console.log(`| ${cells.join(' | ')} |`);

/**
 * @param {string[]} titles
 * @param {string[]} text_columns The titles of those that hold words. The others hold numbers, and align to the right.
 */
export function print_titles(titles, text_columns) {
  print_cells(...titles);
  print_cells(...titles.map((title) => (text_columns.includes(title) ? '---' : '--:')));
}

/**
 * The cells under "Multiple" and "Target".
 * @param {number} multiple
 * @param {number} [target]
 */
export const verdict_cells = (multiple, target) => [
  multiple.toFixed(2),
  target === undefined ? '' : `${target}${multiple < target ? ', missed' : ''}`,
];
