import * as torch from 'torchlet';

import { read_arguments } from '../command_line.ts';
import { G2p } from './model.ts';

const [weights, ...words] = read_arguments('g2p-en checkpoint20.npz WORD...');
await torch.init();
const model = await G2p.from_checkpoint(weights);
model.pronounce(words).forEach((phonemes, at) => console.log(`${words[at]}: ${phonemes.join(' ')}`));
