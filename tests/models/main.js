// `npm run test:models`: exports published models and runs the files. With names of models, tests only those, on the
// package as it was last built.
import { export_model, export_small_programs, fetch_minilm, PUBLISHED_MODELS } from '../../scripts/pytorch/exports.js';
import { names_or_build, print_totals, run_vitest } from '../../scripts/suites.js';

const names = await names_or_build();
const is_whole = names.length === 0;

const folders = (is_whole ? Object.keys(PUBLISHED_MODELS) : names).map((name) => [name, export_model(name, 'pt2')]);
process.env.TORCHLET_EXPORTS = JSON.stringify(folders);
if (is_whole) process.env.TORCHLET_SMALL_PROGRAMS = export_small_programs();
const exported = Object.fromEntries(folders)['all-MiniLM-L6-v2'];
if (exported) process.env.TORCHLET_MINILM = JSON.stringify({ exported, weights: fetch_minilm('weights') });

const files = is_whole ? [] : ['published', ...(exported ? ['minilm'] : [])];
print_totals([run_vitest(['--config', 'tests/models/vitest.config.js', ...files])]);
