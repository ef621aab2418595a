// Writes docs/compatibility.md, from the built package, the op table and the deliberate differences.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import { pytorch_api } from '../../scripts/pytorch/recordings.js';
import { OFFERED } from '../support/offered.js';
import { ABSENT_FROM_CORE, ATEN_DIFFERENCES } from './aten_differences.js';
import { DIFFERENCES } from './differences.js';

export const PAGE = new URL('../../docs/compatibility.md', import.meta.url);

const LINE_WIDTH = 120;
const LOSS = /loss|cross_entropy|kl_div/i;
const OUT_OF_SCOPE = /^(Lazy.*|DataParallel|SyncBatchNorm|Container|CrossMapLRN2d)$/;
/** Names that PyTorch's modules import for their own use. */
const INTERNAL = /torch_function|^(assert_int_or_pair|bind|boolean_dispatch)$/;

const { signatures, core_aten } = pytorch_api();

const names_in = (targets, place) =>
  [...targets]
    .filter((target) => target.slice(0, target.lastIndexOf('.')) === place)
    .map((target) => target.slice(place.length + 1))
    .sort();

const present = (place) => names_in(OFFERED, place);
const absent = (place) =>
  names_in(Object.keys(signatures), place).filter((name) => !OFFERED.has(`${place}.${name}`) && !INTERNAL.test(name));

const code = (names) => names.map((name) => `\`${name}\``).join(', ');

function paragraph(label, names) {
  const lines = [`**${label} (${names.length}).**`];
  for (const word of (code(names) || 'None.').split(' ')) {
    if (lines.at(-1).length + word.length >= LINE_WIDTH) lines.push(word);
    else lines[lines.length - 1] += ` ${word}`;
  }
  return lines.join('\n');
}

function layers() {
  const missing = absent('nn').filter((name) => !/^Module$|Base$/.test(name));
  const losses = missing.filter((name) => LOSS.test(name));
  const out_of_scope = missing.filter((name) => OUT_OF_SCOPE.test(name));
  const others = missing.filter((name) => !losses.includes(name) && !out_of_scope.includes(name));
  return [
    paragraph('Present', present('nn')),
    paragraph('Absent: losses', losses),
    paragraph('Absent: lazy, distributed and legacy classes', out_of_scope),
    paragraph('Absent: others', others),
  ];
}

function namespace(place) {
  const title = place.startsWith('nn.') ? place : `torch.${place}`;
  return [`## \`${title}\``, paragraph('Present', present(place)), paragraph('Absent', absent(place))];
}

function tensor_ops() {
  const is_pytorchs = (place) => (name) => `${place}.${name}` in signatures;
  const functions = present('torch').filter(is_pytorchs('torch'));
  const members = present('Tensor');
  const in_place = members.filter((name) => name.endsWith('_'));
  return [
    paragraph(
      'Both `torch.f(x)` and `x.f`',
      functions.filter((name) => members.includes(name)),
    ),
    paragraph(
      'Only `torch.f`',
      functions.filter((name) => !members.includes(name)),
    ),
    paragraph(
      'Only `x.f`',
      members.filter((name) => !functions.includes(name) && !in_place.includes(name)),
    ),
    paragraph('In place', in_place),
    paragraph(
      'Methods that are absent',
      absent('Tensor').filter((name) => !name.endsWith('_')),
    ),
  ];
}

function aten() {
  const runs = (overload) => !overload.includes('backward') && !(overload in ABSENT_FROM_CORE);
  const absences = Object.entries(ABSENT_FROM_CORE).map(([overload, reason]) => `\`${overload}\` is absent. ${reason}`);
  return [
    paragraph(
      'Core overloads that run',
      core_aten.filter(runs).map((overload) => overload.replace(/\.default$/, '')),
    ),
    'The differences above apply to exported programs too, and so do these:',
    [
      ...absences,
      '`resize_` refuses a size that does not fit in the storage.',
      ...ATEN_DIFFERENCES.map(({ reason }) => reason),
    ]
      .map((line) => `- ${line}`)
      .join('\n'),
  ];
}

function differences() {
  const rows = DIFFERENCES.map(
    ({ names, reason }) => `| ${names ? code(names) : 'Any op'} | ${reason.replaceAll('|', '\\|')} |`,
  );
  return ['| Where | Difference |', '| --- | --- |', ...new Set(rows)].join('\n');
}

export const compatibility_page = () =>
  `${[
    '# Compatibility with PyTorch 2.10',
    'What Torchlet has of PyTorch, what it lacks, and where it differs on purpose. `npm run compatibility` writes this page\n' +
      'from the built package. [The comparison with PyTorch](../tests/pytorch/README.md) fails if the page is out of date, or\n' +
      'if it finds a difference that is not listed here.',
    '## Deliberate differences',
    'There is no autograd and no device but the CPU, and a new module is in eval mode. The dtypes are `float32`, `int64`,\n' +
      "`int32`, `uint8`, `int8`, `bool` and `complex64`. Random numbers have PyTorch's distributions but not its sequence. No op\n" +
      'takes `out`. Attention gives the answers of PyTorch with its fast path off.',
    differences(),
    '## Layers of `torch.nn`',
    ...layers(),
    '## Functions and methods on tensors',
    ...tensor_ops(),
    ...['nn.functional', 'nn.init', 'nn.utils.rnn', 'fft', 'linalg', 'special'].flatMap(namespace),
    '## ATen ops in exported programs',
    'A `.pt2` file may call the ATen ops that the layers and functions above export as, before or after\n' +
      '`run_decompositions()`, and the overloads that PyTorch tags as core, without the backward ones. The comparison runs\n' +
      'each of those listed here in a `.pt2` file.',
    ...aten(),
  ].join('\n\n')}\n`;

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, compatibility_page());
