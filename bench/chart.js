// Draws docs/performance.svg from the table of models in docs/performance.md, so that the figures stand in one place.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT } from '../scripts/run.js';

const LABEL_WIDTH = 250;
const PIXELS_PER_MULTIPLE = 70;
const ROW_HEIGHT = 26;
const BAR_HEIGHT = 9;
const TOP = 50;
const ENGINES = [
  { name: 'Node', column: 3, colour: '#f4b860' },
  { name: 'Chromium', column: 6, colour: '#e8602c' },
];

/** The cells of each row in the first table under the heading "Models". */
function read_rows() {
  const page = readFileSync(join(ROOT, 'docs', 'performance.md'), 'utf8');
  const [table = ''] = page.slice(page.indexOf('## Models')).match(/(^\|.*\n)+/m) ?? [];
  const lines = table.trim().split('\n').slice(2);
  return lines.map((line) =>
    line
      .replaceAll(/[*`]/g, '')
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

const rows = read_rows();
const most = Math.ceil(Math.max(...rows.flatMap((cells) => ENGINES.map(({ column }) => Number(cells[column])))));
const x_of = (/** @type {number} */ multiple) => LABEL_WIDTH + multiple * PIXELS_PER_MULTIPLE;
const [width, height] = [x_of(most) + 20, TOP + rows.length * ROW_HEIGHT + 10];

const legend = ENGINES.map(
  ({ name, colour }, at) =>
    `<rect x="${x_of(at)}" y="8" width="10" height="10" fill="${colour}"/><text x="${x_of(at) + 15}" y="18">${name}</text>`,
);
const grid = Array.from({ length: most }, (_, at) => {
  const x = x_of(at + 1);
  const line = `<path d="M${x} ${TOP - 4}V${height - 6}" stroke="#888" opacity="${at === 0 ? 1 : 0.3}"/>`;
  return `${line}<text x="${x}" y="${TOP - 10}" text-anchor="middle">${at === 0 ? 'ORT' : `${at + 1}×`}</text>`;
});
const bars = rows.flatMap((cells, row) => {
  const y = TOP + row * ROW_HEIGHT;
  return [
    `<text x="${LABEL_WIDTH - 8}" y="${y + 14}" text-anchor="end">${cells[0]}</text>`,
    ...ENGINES.map(({ column, colour }, at) => {
      const length = Math.round(Number(cells[column]) * PIXELS_PER_MULTIPLE);
      return `<rect x="${LABEL_WIDTH}" y="${y + at * BAR_HEIGHT}" width="${length}" height="${BAR_HEIGHT}" fill="${colour}"/>`;
    }),
  ];
});

const size = `width="${width}" height="${height}"`;
const svg = [
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#222">`,
  `<rect ${size} fill="#fff"/>`,
  ...[legend, bars, grid].flat(),
  '</svg>\n',
];
writeFileSync(join(ROOT, 'docs', 'performance.svg'), svg.join('\n'));
