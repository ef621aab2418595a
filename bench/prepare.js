// Builds the package, and has PyTorch write the files of the chosen rows. Nothing here is timed.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

import { build_package } from '../scripts/build.js';
import { export_model, fetch_minilm } from '../scripts/pytorch/exports.js';
import { pytorch_python } from '../scripts/pytorch/pythons.js';
import { ROOT, run } from '../scripts/run.js';
import { bundle_for_engines } from './bundle.js';
import { FOLDERS, has_cold_rows, options, OUTPUT, pattern } from './options.js';
import { PUBLISHED_ROWS } from './published.js';

function prepare_programs() {
  const wanted = new RegExp(pattern, 'i');
  if (options.models && wanted.test('programs: g2p-en.pt2, 12 words')) {
    const paths = [join(FOLDERS.models, 'g2p-en', 'g2p-en.pt2'), join(FOLDERS.rows, 'g2p-en.onnx')];
    run(pytorch_python(), ['bench/g2p_encoder.py', ...paths]);
  }

  if (wanted.test('linear: int8 Linear')) run(pytorch_python(), ['bench/int8_linear.py', FOLDERS.rows]);

  /** @param {string} folder */
  const served = (folder) => `exports/${basename(folder)}`;
  const programs = Object.entries(PUBLISHED_ROWS)
    .filter(([name]) => wanted.test(`programs: ${name}`))
    .map(([name, { model, is_int8 }]) => {
      const onnx = is_int8 ? fetch_minilm('int8-onnx') : export_model(model, 'onnx');
      return [name, { pt2: served(export_model(model, 'pt2')), onnx: served(onnx) }];
    });
  writeFileSync(join(FOLDERS.rows, 'programs.json'), JSON.stringify(Object.fromEntries(programs)));
}

export async function prepare() {
  await build_package({ keeps_names: !has_cold_rows });
  mkdirSync(FOLDERS.rows, { recursive: true });
  run(pytorch_python(), ['-B', 'bench/prepare.py', FOLDERS.rows, pattern, ...(options.sweep ? [options.sweep] : [])]);
  if (!options.sweep) prepare_programs();
  await bundle_for_engines(OUTPUT, { entryPoints: [join(ROOT, 'bench', 'suite.js')], external: ['torchlet'] });
}
