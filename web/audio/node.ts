// The page's side: fetches what a worklet cannot, and hands it over with a new node.
import { _internal, type InitOptions, type LoadOptions, type Source } from '../index.js';
import { ANY, COUNT, DICT, FUNCTION, NUMBER, read_options, type Signature } from './arguments.js';
import { type Parcel, type Timing, to_cloneable, type ToPage, type ToWorklet } from './protocol.js';

/** What `create_node` gives the processor, and how the page hears from it. */
export interface NodeOptions<Message = unknown> extends LoadOptions {
  /** Weights and other files, which the processor gets as bytes under the same names. */
  files?: Record<string, Source>;
  /** Anything that `structuredClone` can copy, for the processor's set-up. A tensor goes as its `data()`. */
  options?: unknown;
  /** The input is mixed to this many channels, and the output has as many. By default, 1. */
  channels?: number;
  /** Receives what the processor posts. */
  on_message?: (message: Message) => void;
  /** Receives what the processor threw, after which the node is silent. By default, it is an uncaught error of the page. */
  on_error?: (error: Error) => void;
  /** Called for each half second of audio. */
  on_timing?: (timing: Timing) => void;
  /** As for `torch.init`, which the page need not call. */
  wasm?: InitOptions['wasm'];
  /** As for `torch.init`. The nodes of a context share one memory, which the first one limits. */
  max_memory?: number;
}

/** A node whose processor has been set up. */
export interface ProcessorNode extends AudioWorkletNode {
  /** The seconds of delay that regrouping and resampling add. The processor's own, as of an STFT, is not counted. */
  readonly latency: number;
  /** Sends a message to the processor's `on_message`. A tensor goes as its `data()`. */
  post(message: unknown): void;
  /** Disconnects the node and ends its processor, which otherwise runs as long as the context does. */
  dispose(): void;
}

const USUAL_BLOCK_LENGTH = 128;

const NODE_OPTIONS: Signature<NodeOptions> = {
  files: [DICT, {}],
  options: [ANY, {}],
  channels: [COUNT, 1],
  on_message: [FUNCTION, null],
  on_error: [FUNCTION, (error) => reportError(error)],
  on_timing: [FUNCTION, null],
  on_progress: [FUNCTION, null],
  signal: [ANY, null],
  wasm: [ANY, null],
  max_memory: [NUMBER, null],
};

/**
 * Makes a node that runs the processor `name`, from a module that `context.audioWorklet.addModule` has loaded.
 * It resolves when the processor is set up, and rejects with whatever its set-up throws.
 */
export async function create_node<Message = unknown>(
  context: BaseAudioContext,
  name: string,
  named: NodeOptions<Message> = {},
): Promise<ProcessorNode> {
  const { files, options, channels, on_message, on_error, on_timing, wasm, max_memory, ...loading } = read_options(
    'create_node',
    NODE_OPTIONS,
    named,
  );
  const [compiled, contents] = await Promise.all([
    _internal.download_wasm({ wasm: wasm ?? undefined }),
    _internal.read_whole(Object.values(files), loading),
  ]);
  const processorOptions: Parcel = {
    wasm: compiled,
    max_memory: max_memory ?? undefined,
    files: Object.fromEntries(Object.keys(files).map((key, at) => [key, contents[at]!])),
    options: to_cloneable(options),
    channels,
    block_length: (context as { renderQuantumSize?: number }).renderQuantumSize ?? USUAL_BLOCK_LENGTH,
  };
  const node = new AudioWorkletNode(context, name, {
    channelCount: channels,
    channelCountMode: 'explicit',
    outputChannelCount: [channels],
    processorOptions,
  });

  const send = (message: ToWorklet): void => node.port.postMessage(message);
  const methods = {
    post: (message: unknown) => send(['message', to_cloneable(message)]),
    dispose() {
      node.disconnect();
      send(['dispose']);
      node.port.onmessage = null;
    },
  };
  return new Promise((resolve, reject) => {
    let fail: (error: Error) => void = reject;
    node.addEventListener('processorerror', ({ message }) => fail(new Error(`${name} failed: ${message}`)));
    node.port.onmessage = ({ data: [kind, value] }: MessageEvent<ToPage>) => {
      if (kind === 'message') on_message?.(value);
      if (kind === 'timing') on_timing?.(value);
      if (kind === 'error') fail(value as Error);
      if (kind !== 'ready') return;
      fail = on_error;
      resolve(Object.assign(node, methods, { latency: value }));
    };
  });
}
