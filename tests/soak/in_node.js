// Calls a function of measure.js, with the arguments on the command line as JSON, and prints its result.
import { setTimeout } from 'node:timers/promises';

import * as measure from './measure.js';

// Finalizers run between the collections.
async function script_bytes() {
  for (let pass = 0; pass < 3; pass += 1) await setTimeout(0, globalThis.gc());
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const [name, ...args] = JSON.parse(process.argv[2]);
console.log(JSON.stringify(await measure[name](...args, script_bytes)));
