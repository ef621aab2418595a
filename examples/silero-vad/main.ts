import * as torch from 'torchlet';

import { read_arguments, read_wav } from '../command_line.ts';
import { speech_probabilities, speech_segments } from './detect.ts';
import { SAMPLE_RATE, SileroVad } from './model.ts';

const [weights, clip] = read_arguments('silero-vad silero_vad.jit CLIP.wav');
await torch.init();
const model = new SileroVad();
await model.load(weights, { prefix: '_model.' });

const segments = speech_segments(speech_probabilities(model, read_wav(clip, SAMPLE_RATE)));
for (const { start, end } of segments) console.log(`speech from ${start.toFixed(2)} s to ${end.toFixed(2)} s`);
if (segments.length === 0) console.log('no speech');
