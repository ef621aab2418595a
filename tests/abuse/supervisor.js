// Hands targets to `worker.js`, and replaces the worker when a call traps or hangs.
import { Worker } from 'node:worker_threads';

const MOST_SECONDS_PER_CALL = 30;
const MOST_CALL_TEXT = 2048;

// With little memory, a huge request fails at once. The sanitizer needs much for itself, so it limits each allocation.
const max_memory = process.env.TORCHLET_SANITIZED ? undefined : 32 << 20;
const env = { ...process.env, ASAN_OPTIONS: 'max_allocation_size_mb=8' };

export class Supervisor {
  #worker;
  #data;

  /** Another `seed` gives other good calls to start from. */
  constructor({ simd, seed }) {
    const counter = new Int32Array(new SharedArrayBuffer(4));
    this.#data = {
      simd,
      seed,
      max_memory,
      counter,
      current_call: new Uint8Array(new SharedArrayBuffer(MOST_CALL_TEXT)),
    };
  }

  get call_count() {
    return this.#data.counter[0];
  }

  /** Gives `{ faults, has_good_call }`. */
  async abuse(target, most_seconds = MOST_SECONDS_PER_CALL) {
    const worker = (this.#worker ??= new Worker(new URL('worker.js', import.meta.url), {
      workerData: this.#data,
      env,
    }));
    const faults = [];
    let timer;
    const { death, has_good_call = true } = await new Promise((resolve) => {
      // Ticks are counted, not the clock, so that a machine that stalls does not look like a hang.
      let [last_count, idle_seconds] = [this.call_count, 0];
      timer = setInterval(() => {
        idle_seconds = this.call_count === last_count ? idle_seconds + 1 : 0;
        last_count = this.call_count;
        if (idle_seconds >= most_seconds) resolve({ death: 'hung' });
      }, 1000);
      worker.on('message', (message) => (message.fault ? faults.push(message.fault) : resolve(message)));
      worker.on('error', (error) => resolve({ death: error.message }));
      worker.postMessage(target);
    });
    clearInterval(timer);
    worker.removeAllListeners('message').removeAllListeners('error');

    if (death) {
      await this.stop();
      faults.push(`${Buffer.from(this.#data.current_call).toString().split('\n')[0]} ${death}`);
    }
    return { faults, has_good_call };
  }

  async stop() {
    await this.#worker?.terminate();
    this.#worker = undefined;
  }
}
