// The sounds that can feed the denoiser.
import { download } from '../ui/download.ts';
import clip_url from './clip.mp3?url';

/** Starts a sound in a context. Whatever closing the context would leave running ends when `signal` aborts. */
export type Source = (context: AudioContext, signal: AbortSignal) => Promise<AudioNode>;

const SPEECH_GAIN = 0.7;
const HISS_GAIN = 0.06;
const HUM_GAIN = 0.025;
const HUM_HERTZ = 100;

function loop(context: AudioContext, buffer: AudioBuffer): AudioNode {
  const node = new AudioBufferSourceNode(context, { buffer, loop: true });
  node.start();
  return node;
}

export const noisy_clip: Source = async (context) => {
  const buffer = await context.decodeAudioData(await download(clip_url));
  const samples = buffer.getChannelData(0);
  samples.forEach((speech, at) => {
    const hum = Math.sin((2 * Math.PI * HUM_HERTZ * at) / buffer.sampleRate);
    samples[at] = SPEECH_GAIN * speech + HISS_GAIN * (2 * Math.random() - 1) + HUM_GAIN * hum;
  });
  return loop(context, buffer);
};

export const audio_file =
  (file: File): Source =>
  async (context) =>
    loop(context, await context.decodeAudioData(await file.arrayBuffer()));

export const microphone: Source = async (context, signal) => {
  // The browser's own denoiser would leave ours nothing to do.
  const audio = { noiseSuppression: false, echoCancellation: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const release = (): void => stream.getTracks().forEach((track) => track.stop());
  if (signal.aborted) release();
  signal.addEventListener('abort', release);
  return context.createMediaStreamSource(stream);
};
