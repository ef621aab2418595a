// Calls a worker's functions from the page, and brings back their results and errors.
import { message_of } from './format.ts';

type Functions = Record<string, (...args: never[]) => unknown>;
type Request = { name: string; args: never[] };
type Reply = { result: unknown } | { error: string };

/** In the worker: answers calls to `functions`. */
export function answer_calls(functions: Functions): void {
  addEventListener('message', async ({ data: { name, args }, ports: [port] }: MessageEvent<Request>) => {
    try {
      port.postMessage({ result: await functions[name](...args) });
    } catch (error) {
      port.postMessage({ error: message_of(error) });
    }
  });
}

/** In the page: calls the functions that a worker answers. */
export class WorkerCalls<Answered extends Functions> {
  #failure: Promise<never>;

  constructor(readonly worker: Worker) {
    this.#failure = new Promise((_, reject) => {
      worker.addEventListener('error', (event) => reject(new Error(event.message ?? 'Its code could not be loaded.')));
    });
  }

  call<Name extends keyof Answered>(
    name: Name,
    ...args: Parameters<Answered[Name]>
  ): Promise<Awaited<ReturnType<Answered[Name]>>> {
    const { port1, port2 } = new MessageChannel();
    this.worker.postMessage({ name, args }, [port2]);
    return new Promise((resolve, reject) => {
      this.#failure.catch(reject);
      port1.onmessage = ({ data }: MessageEvent<Reply>) => {
        port1.close();
        if ('error' in data) reject(new Error(data.error));
        else resolve(data.result as Awaited<ReturnType<Answered[Name]>>);
      };
    });
  }
}
