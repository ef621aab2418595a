// The page's side: a source, through the worklet, to the speakers.
import * as audio from 'torchlet/audio';

import type { Frame } from './messages.ts';
import type { Source } from './sources.ts';
import worklet_url from './worklet.ts?worker&url';

/** Plays until `signal` aborts. */
export async function play(
  source: Source,
  options: audio.NodeOptions<Frame>,
  signal: AbortSignal,
): Promise<audio.ProcessorNode> {
  const context = new AudioContext();
  signal.addEventListener('abort', () => context.close());

  await context.audioWorklet.addModule(worklet_url);
  const node = await audio.create_node(context, 'denoiser', { ...options, signal });
  signal.addEventListener('abort', () => node.dispose());

  const input = await source(context, signal);
  input.connect(node).connect(context.destination);
  return node;
}
