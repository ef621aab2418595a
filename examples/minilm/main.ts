import { readFileSync } from 'node:fs';

import * as torch from 'torchlet';

import { read_arguments } from '../command_line.ts';
import { embed, MiniLM } from './model.ts';
import { Tokenizer } from './tokenizer.ts';

const [weights, vocabulary, ...sentences] = read_arguments('minilm model.safetensors vocab.txt QUERY SENTENCE...');
await torch.init();
const model = new MiniLM();
await model.load(weights);
const tokenizer = new Tokenizer(readFileSync(vocabulary, 'utf8'));

const tokens = sentences.map((sentence) => tokenizer.encode(sentence));
const vectors = embed(tokens, (ids, mask) => model.forward(ids, mask).last_hidden_state);
const cosines = vectors.index('1:').matmul(vectors.index(0)).tolist<number[]>();
cosines.forEach((cosine, at) => console.log(`${cosine.toFixed(3)}  ${sentences[at + 1]}`));
