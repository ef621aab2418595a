// Runs the pronouncer, and watches its attention with hooks.
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';

import { Pronouncer } from '../../examples/pronounce/model.ts';
import checkpoint from '../../examples/pronounce/pronounce.pt?url';

export interface Word {
  word: string;
  phonemes: string[];
  /** For each phoneme, each letter's weight. */
  attention: number[][];
}

export async function load_pronouncer(): Promise<Pronouncer> {
  await torch.init();
  return Pronouncer.from_checkpoint(checkpoint);
}

export function pronounce(model: Pronouncer, text: string): Word[] {
  let memory: Tensor;
  const queries: Tensor[] = [];
  const hooks = [
    model.encoder.register_forward_hook<[nn.utils.rnn.PackedSequence]>((_, __, [packed]) => {
      memory = nn.utils.rnn.pad_packed_sequence(packed, true)[0].keep();
    }),
    model.query.register_forward_hook((_, __, output) => {
      queries.push(output);
    }),
  ];
  const words = model.pronounce(text);
  for (const hook of hooks) hook.remove();
  if (words.length === 0) return [];

  // [words, phonemes, letters]
  const scores = torch.stack(queries, 1).matmul(memory!.transpose(1, 2));
  return words.map(({ word, phonemes }, at) => {
    const own = scores.index(at, `:${phonemes.length}`, `:${word.length}`);
    return { word, phonemes, attention: own.softmax(-1).tolist<number[][]>() };
  });
}
