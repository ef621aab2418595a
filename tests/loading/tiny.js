// The model that the files in checkpoints/ hold; their README describes each.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect } from 'vitest';

import { read_file } from '../support/files.js';

export class Tiny extends nn.Module {
  emb = new nn.Embedding(7, 4);
  conv = new nn.Conv1d(4, 4, 3, { padding: 1 });
  bn = new nn.BatchNorm1d(4);
  gru = new nn.GRU(4, 2, { num_layers: 2, batch_first: true, bidirectional: true });
  norm = new nn.LayerNorm(4);
  head = new nn.Linear(4, 7);

  forward(ids) {
    const features = this.bn.forward(this.conv.forward(this.emb.forward(ids).transpose(1, 2))).transpose(1, 2);
    return this.head.forward(this.norm.forward(this.gru.forward(features)[0]));
  }
}

export const FOLDER = 'tests/loading/checkpoints';
export const checkpoint = (name) => read_file(`${FOLDER}/${name}`);

export const expected = torch.load_sync(await checkpoint('expected.safetensors'));
export const weights = Object.fromEntries(Object.entries(expected).filter(([key]) => !key.startsWith('test.')));

/** A dict of tensors in a form that `toEqual` compares exactly. */
export const contents = (tensors) =>
  Object.fromEntries(
    Object.entries(tensors).map(([key, tensor]) => [key, [tensor.dtype, tensor.shape, tensor.data()]]),
  );

export function expect_weights(model) {
  expect(contents(model.state_dict())).toEqual(contents(weights));
}
