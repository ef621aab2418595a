// Has torchaudio record what torchaudio.test.js expects. Run `node tests/audio/record.js` after changing cases.json.
import { join } from 'node:path';

import { conda_environment } from '../../scripts/cache.js';
import { run } from '../../scripts/run.js';

const prefix = conda_environment('torchaudio-2.10', ['python=3.12', 'torchaudio=2.10=cpu*', 'safetensors']);
run(join(prefix, 'bin', 'python'), ['-B', 'tests/audio/record.py', 'tests/audio/recorded.safetensors']);
