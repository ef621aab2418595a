import { read_file } from '../support/files.js';
import { replay_programs } from './replay.js';

await replay_programs((name) => read_file(`tests/programs/exported/${name}`));
