import { newest_python, pytorch_python } from '../../scripts/pytorch/pythons.js';
import { output_of, write_files } from '../support/programs.js';

/** Runs the Python among `blocks` as one script, in `folder`, and gives what it prints. */
export function run_python(folder, blocks) {
  const script = blocks.flatMap(({ language, code }) => (language === 'python' ? [code] : [])).join('\n');
  write_files(folder, { 'page.py': script });
  return output_of(folder, script.includes('from transformers') ? newest_python() : pytorch_python(), [
    '-B',
    'page.py',
  ]);
}
