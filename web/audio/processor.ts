// The worklet's side: starts wasm, sets the user's processor up, and feeds it.
import { init_sync, scope, type Tensor, zeros } from '../index.js';
import { COUNT, FUNCTION, read_arguments } from './arguments.js';
import { type Parcel, type Timing, to_cloneable, type ToPage, type ToWorklet } from './protocol.js';
import { Regrouper } from './regrouper.js';
import { leading_sizes } from './shapes.js';

declare const sampleRate: number;
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

/** What a processor's set-up is given. */
export interface ProcessorContext<Options = unknown> {
  /** The contents of the node's `files`, for `torch.load_sync`. */
  files: Record<string, Uint8Array>;
  /** The node's `options`. */
  options: Options;
  /** Sends a message to the node's `on_message`. Tensors in its arrays and plain objects go as their `data()`. */
  post: (message: unknown) => void;
}

/** Tensors that its methods make are freed on return, unless they are on a field of this object or of a module. */
export interface Processor<Message = unknown> {
  /** The samples in each call of `process`. */
  hop_length: number;
  /** The rate that `process` works at, if it is not the context's. */
  sample_rate?: number;
  /** Takes [channels, hop_length] and gives the same shape, or nothing for silence. */
  process(input: Tensor): Tensor | void;
  /** Receives what the node's `post` sends, between hops. */
  on_message?(message: Message): void;
}

const TIMING_SECONDS = 0.5;

/** Gives a function that takes each block's time and hops, and reports them now and then. */
function timing_meter(block_length: number, report: (timing: Timing) => void): (ms: number, hops: number) => void {
  let [total_ms, longest_ms, total_hops, seconds] = [0, 0, 0, 0];
  return (ms, hops) => {
    total_ms += ms;
    longest_ms = Math.max(longest_ms, ms);
    total_hops += hops;
    seconds += block_length / sampleRate;
    if (seconds < TIMING_SECONDS || total_hops === 0) return;
    report({ hop_ms: total_ms / total_hops, longest_ms, load: total_ms / (1000 * seconds) });
    total_ms = longest_ms = total_hops = seconds = 0;
  };
}

interface Running {
  render(input: Float32Array[], output: Float32Array[]): void;
  receive(message: unknown): void;
}

function start(name: string, processor: Processor, parcel: Parcel, send: (message: ToPage) => void): Running {
  const { channels, block_length } = parcel;
  const { hop_length, sample_rate } = read_arguments<Omit<Processor, 'on_message'>>(
    `the result of ${name}'s set-up`,
    { hop_length: [COUNT], sample_rate: [COUNT, sampleRate], process: [FUNCTION] },
    // eslint-disable-next-line @typescript-eslint/unbound-method -- It is checked here, not called.
    [processor?.hop_length, processor?.sample_rate, processor?.process],
  );
  const regrouper = new Regrouper(channels, [sampleRate, block_length], [sample_rate, hop_length]);
  const measure = timing_meter(block_length, (timing) => send(['timing', timing]));
  send(['ready', regrouper.latency / sampleRate]);

  let hops = 0;
  function run_hop(hop: Tensor): Tensor {
    hops += 1;
    const result = processor.process(hop) ?? zeros(channels, hop_length);
    leading_sizes(`the result of ${name}'s process`, result, [hop_length], [channels]);
    return result;
  }

  return {
    render(input, output) {
      const started = Date.now();
      hops = 0;
      if (regrouper.take(input)) regrouper.run(run_hop, processor);
      regrouper.give(output);
      measure(Math.max(Date.now() - started, 0), hops);
    },
    receive(message) {
      if (!processor.on_message) throw new TypeError(`${name} was sent a message, but has no on_message`);
      scope(() => (processor.on_message!(message), processor));
    },
  };
}

/**
 * Defines a processor, in the module that the page gives to `audioWorklet.addModule`.
 * @param set_up Runs once for each node that `create_node` makes, when Torchlet has started.
 */
export function register_processor<Options = unknown, Message = unknown, State = unknown>(
  name: string,
  set_up: (context: ProcessorContext<Options>) => Processor<Message> & State & ThisType<Processor<Message> & State>,
): void {
  if (typeof registerProcessor !== 'function') throw new Error('register_processor: call this in an AudioWorklet');
  read_arguments<{ set_up: unknown }>('register_processor', { set_up: [FUNCTION] }, [set_up]);

  class Host extends AudioWorkletProcessor {
    running?: Running;

    constructor({ processorOptions: parcel }: { processorOptions: Parcel }) {
      super();
      const send = (message: ToPage): void => this.port.postMessage(message);
      this.port.onmessage = ({ data: [kind, message] }: MessageEvent<ToWorklet>) => {
        if (kind === 'dispose') this.stop();
        else this.guard(() => this.running?.receive(message));
      };
      this.guard(() => {
        const { wasm, max_memory, files, options } = parcel;
        init_sync({ wasm, max_memory });
        const post = (message: unknown): void => send(['message', to_cloneable(message)]);
        this.running = start(name, set_up({ files, options: options as Options, post }), parcel, send);
      });
    }

    stop(): void {
      this.running = this.port.onmessage = undefined!;
    }

    /** The browser would only tell the page that something had failed. */
    guard(body: () => void): void {
      try {
        body();
      } catch (error) {
        this.stop();
        try {
          this.port.postMessage(['error', error]);
        } catch {
          this.port.postMessage(['error', new Error(String(error))]); // It holds something that cannot be cloned.
        }
      }
    }

    process([input]: Float32Array[][], [output]: Float32Array[][]): boolean {
      this.guard(() => this.running?.render(input!, output!));
      return this.running !== undefined;
    }
  }
  registerProcessor(name, Host);
}
