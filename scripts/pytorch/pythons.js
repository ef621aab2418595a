// The Pythons that have PyTorch. Each function installs its own at first use, and gives its path.
import { join } from 'node:path';

import { conda_environment } from '../cache.js';
import { run } from '../run.js';

/** @param {string} prefix */
const python_in = (prefix) => join(prefix, 'bin', 'python');

/**
 * @param {string} name
 * @param {string[]} from_conda With PyTorch, since only conda-forge has it without CUDA.
 * @param {string[]} from_pip What conda-forge lacks for that Python.
 */
function python_with(name, from_conda, from_pip) {
  const install = ['-m', 'pip', 'install', '--quiet', '--root-user-action=ignore', '--no-compile', ...from_pip];
  return python_in(conda_environment(name, [...from_conda, 'pip'], (prefix) => run(python_in(prefix), install)));
}

/** The oracle for fixtures and comparisons. PyTorch's own test inputs import `expecttest`. */
export const pytorch_python = () =>
  python_with(
    'pytorch-2.10',
    ['python=3.12', 'pytorch-cpu=2.10', 'numpy', 'safetensors', 'onnx', 'mypy'],
    ['expecttest'],
  );

/**
 * @param {string} name
 * @param {string[]} packages From conda-forge.
 * @param {string} library Of models, from PyPI.
 */
const exporting_python = (name, packages, library) =>
  python_with(
    `${name}-${library.replace('==', '-')}`,
    [...packages, 'numpy'],
    [library, 'safetensors', 'onnx', 'onnxscript'],
  );

/** A Python with the newest PyTorch, whose .pt2 files have the newest format, and Hugging Face's Transformers. */
export const newest_python = () =>
  exporting_python('pytorch-2.14', ['python=3.13', 'pytorch-cpu=2.14.1'], 'transformers==5.17.0');

/** A Python with torchvision and timm. conda-forge's torchvision is a release behind its PyTorch. */
export const vision_python = () =>
  exporting_python('pytorch-2.13', ['python=3.12', 'pytorch-cpu=2.13', 'torchvision=0.28=cpu*'], 'timm==1.0.27');
