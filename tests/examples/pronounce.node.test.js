import { crc32 } from 'node:zlib';

import { dictionary } from 'cmu-pronouncing-dictionary';
import * as torch from 'torchlet';
import { expect, test } from 'vitest';

import { Pronouncer } from '../../examples/pronounce/model.ts';

const model = await Pronouncer.from_checkpoint('examples/pronounce/pronounce.pt');

const held_out = Object.keys(dictionary).filter((word) => /^[a-z']+$/.test(word) && crc32(word) % 20 === 0);

function count_right(pronouncer) {
  let right = 0;
  for (let start = 0; start < held_out.length; start += 64) {
    const words = held_out.slice(start, start + 64);
    pronouncer.pronounce_words(words).forEach((phonemes, at) => {
      right += Number(phonemes.join(' ') === dictionary[words[at]].split('#')[0].trim());
    });
  }
  return right;
}

test('the twin gets as many held-out words right as PyTorch did', () => {
  expect([count_right(model), held_out.length]).toEqual([4148, 6176]);
});

test('in int8 it loses under one point, and its file is about a quarter of the size', () => {
  const quantized = torch.quantize_dynamic(model.clone());
  expect((4148 - count_right(quantized)) / held_out.length).toBeLessThan(0.01);
  expect(quantized.save().length / model.save().length).toBeLessThan(0.3);
});

test('a text is read as plain words, each as it would be alone', () => {
  const alone = (word) => model.pronounce(word)[0];
  expect(model.pronounce(' Café, 42 isn’t <b>')).toEqual([alone('cafe'), alone("isn't"), alone('b')]);
  expect(model.pronounce('?!')).toEqual([]);
});
