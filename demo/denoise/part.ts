import './style.css';

import type * as audio from 'torchlet/audio';

import model_source from '../../examples/gtcrn/model.ts?raw';
import { find } from '../ui/elements.ts';
import { accept_files } from '../ui/file_input.ts';
import type { Part } from '../ui/part.ts';
import { Status } from '../ui/status.ts';
import type { Frame } from './messages.ts';
import { play } from './play.ts';
import play_source from './play.ts?raw';
import { audio_file, microphone, noisy_clip, type Source } from './sources.ts';
import { Switches } from './switches.ts';
import { start_meter } from './timing_meter.ts';
import { Tracks } from './tracks.ts';
import markup from './view.html?raw';
import type { Weights } from './weights.ts';
import { get_weights } from './weights_view.ts';
import worklet_source from './worklet.ts?raw';

/** Aborting it stops the sound, and releases the microphone. */
let playing: AbortController | undefined;
const stop = (): void => playing?.abort();

async function start(stage: HTMLElement): Promise<void> {
  if (!isSecureContext) throw new Error('Browsers give an AudioWorklet only to pages on HTTPS or localhost.');
  const status = new Status(find(stage, '.playback'));
  const buttons = [...stage.querySelectorAll<HTMLButtonElement>('.sources button')];
  const [clip_button, microphone_button, file_button, stop_button] = buttons;
  const weights: Weights = {};
  let node: audio.ProcessorNode | undefined;
  const switches = new Switches(find(stage, '.switches'), (settings) => node?.post(settings));

  async function start_playing(button: HTMLElement, source: Source, name: string): Promise<void> {
    if (button.matches(':disabled')) return;
    stop();
    // Until the first frame, the browser may be asking for permission, or lack an audio device.
    const tracks = new Tracks(find(stage, '.tracks'), 'vad' in weights, 'Waiting for the browser’s audio…');
    const { signal } = (playing = new AbortController());
    signal.addEventListener('abort', () => {
      node = undefined;
      button.ariaPressed = 'false';
      stop_button.ariaDisabled = 'true';
      status.clear();
      tracks.rest();
    });
    const fail = (error: unknown): void => {
      if (signal.aborted) return;
      stop();
      status.fail(`${name} could not be played.`, error);
    };

    button.ariaPressed = 'true';
    stop_button.ariaDisabled = 'false';
    switches.set_muted(source === microphone);
    if (source === microphone) status.say('The sound is off, so that it cannot howl. Put on headphones to hear it.');
    const on_message = (frame: Frame): void => tracks.add(frame);
    const meter = start_meter(find(stage, '.figures'));
    const on_timing = (timing: audio.Timing): void => node && meter(timing, node.latency);
    const options = { files: weights, options: switches.settings, on_message, on_timing, on_error: fail };
    try {
      const started = await play(source, options, signal);
      signal.throwIfAborted();
      node = started;
      node.post(switches.settings); // They may have changed in the meantime.
    } catch (error) {
      fail(error);
    }
  }

  async function prepare(): Promise<void> {
    stop();
    for (const button of buttons) button.disabled = true;
    await get_weights(stage, weights, prepare);
    for (const button of buttons) button.disabled = false;
    switches.offer_gtcrn('gtcrn' in weights);
    new Tracks(find(stage, '.tracks'), 'vad' in weights).rest();
  }

  clip_button.addEventListener('click', () => start_playing(clip_button, noisy_clip, 'The clip'));
  microphone_button.addEventListener('click', () => start_playing(microphone_button, microphone, 'The microphone'));
  accept_files(stage, file_button, (file) => start_playing(file_button, audio_file(file), `“${file.name}”`), 'audio/*');
  stop_button.addEventListener('click', stop);

  stop_button.ariaDisabled = 'true';
  new Tracks(find(stage, '.tracks'), true);
  start_meter(find(stage, '.figures'));
  await prepare();
}

export default {
  markup,
  sources: {
    'demo/denoise/worklet.ts': worklet_source,
    'demo/denoise/play.ts': play_source,
    'examples/gtcrn/model.ts': model_source,
  },
  start,
  leave: stop,
} satisfies Part;
