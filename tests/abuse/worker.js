// Abuses targets on a thread of its own, so that `supervisor.js` can tell which call hung or trapped, and go on.
import { parentPort, workerData } from 'node:worker_threads';

import * as torch from 'torchlet';

import { abuse } from './abuse.js';
import { attempt, describe_call } from './calling.js';

const { simd, seed, max_memory, counter, current_call } = workerData;
const encoder = new TextEncoder();

await torch.init({ simd, max_memory });

parentPort.on('message', (target) => {
  const report = (call, fault) => parentPort.postMessage({ fault: `${describe_call(target, call)} ${fault}` });
  const run = (call) => {
    counter[0] += 1;
    encoder.encodeInto(`${describe_call(target, call)}\n`, current_call);
    const bytes_before = torch.memory().bytes;
    const outcome = attempt(target, call);
    if (outcome.is_fatal) throw new Error(outcome.fault);
    if (outcome.fault) report(call, outcome.fault);
    else if (torch.memory().bytes > bytes_before) report(call, 'leaked a storage');
    return outcome;
  };
  parentPort.postMessage({ has_good_call: abuse(target, seed, { run, report }) });
});
