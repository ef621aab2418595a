import * as torch from 'torchlet';

import { read_arguments, read_wav, write_wav } from '../command_line.ts';
import { denoise } from './denoise.ts';
import { Dtln, SAMPLE_RATE } from './model.ts';

const [weights, noisy, clean] = read_arguments('dtln model.pth NOISY.wav CLEAN.wav');
await torch.init();
const model = new Dtln();
await model.load(weights);
write_wav(clean, denoise(model, read_wav(noisy, SAMPLE_RATE)), SAMPLE_RATE);
