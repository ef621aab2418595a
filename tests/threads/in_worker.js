import * as torch from '../../dist/index.js';
import { run_large_ops } from './large_ops.js';

await torch.init({ threads: 2 });
globalThis.postMessage(run_large_ops(torch));
