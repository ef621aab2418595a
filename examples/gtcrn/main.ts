import * as torch from 'torchlet';

import { read_arguments, read_wav, write_wav } from '../command_line.ts';
import { denoise, SAMPLE_RATE } from './denoise.ts';
import { Gtcrn } from './model.ts';

const [weights, noisy, clean, mode] = read_arguments('gtcrn model_trained_on_dns3.tar NOISY.wav CLEAN.wav [stream]');
await torch.init();
const model = new Gtcrn();
await model.load(weights);
write_wav(clean, denoise(model, read_wav(noisy, SAMPLE_RATE), mode === 'stream' ? 1 : undefined), SAMPLE_RATE);
