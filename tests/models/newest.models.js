// The small programs of `npm test`, as the newest PyTorch exports them.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

import { replay_programs } from '../programs/replay.js';

await replay_programs((name) => readFile(join(process.env.TORCHLET_SMALL_PROGRAMS, name)));
