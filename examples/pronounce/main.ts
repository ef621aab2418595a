import * as torch from 'torchlet';

import { read_arguments } from '../command_line.ts';
import { Pronouncer } from './model.ts';

const text = read_arguments('pronounce WORD...').join(' ');
await torch.init();
const model = await Pronouncer.from_checkpoint(new URL('./pronounce.pt', import.meta.url));
for (const { word, phonemes } of model.pronounce(text)) console.log(`${word}: ${phonemes.join(' ')}`);
