// Adds the op and the layer of CONTRIBUTING.md to a copy of the source. Linking would take minutes, so it stops at
// compiling them and all that is generated for them.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { BUILD } from '../../scripts/build.js';
import { ROOT } from '../../scripts/run.js';
import { build_environment } from '../../scripts/toolchain.js';
import { output_of, write_files } from '../support/programs.js';
import { files_of } from './blocks.js';

const FOLDER = join(BUILD, 'contributing');
const USE = `#include "src/ops/angles.cpp"
#include "generated/nn/scale.gen.cpp"
#include "functions.gen.h"

using namespace torchlet;
Tensor use(const Tensor& x) { return nn::LayerScale(nn::LayerScaleOptions(4).init_values(0.5)).forward(deg2rad(x)); }
`;

test('contributing an op or a layer takes one file', async () => {
  rmSync(FOLDER, { recursive: true, force: true });
  for (const path of ['src', 'bindings', 'scripts/generate', 'package.json']) {
    cpSync(join(ROOT, path), join(FOLDER, path), { recursive: true });
  }
  const added = files_of('CONTRIBUTING.md');
  expect(Object.keys(added)).toEqual(['src/ops/angles.cpp', 'src/nn/scale.h']);
  write_files(FOLDER, { ...added, 'use.cpp': USE });

  await output_of(FOLDER, process.execPath, ['scripts/generate/main.js', 'generated', 'typescript']);
  const flags = ['-std=c++20', '-msimd128', '-fwasm-exceptions', '-Isrc', '-Igenerated', '-fsyntax-only'];
  await output_of(FOLDER, 'em++', [...flags, 'use.cpp'], build_environment());

  const generated = (name) => readFileSync(join(FOLDER, 'typescript', name), 'utf8');
  expect(generated('torch.ts')).toMatch('Converts degrees to radians. */\nexport const deg2rad =');
  expect(generated('tensor_ops.ts')).toMatch('deg2rad_(): Tensor;');
  expect(generated('layers.ts')).toMatch('export const LayerScale =');
});
