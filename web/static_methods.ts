// The layers that have static methods, which are added here to the generated classes.
import * as host from './generated/host.js';
import * as layers from './generated/layers.js';
import type { Module } from './module.js';
import { mirror } from './slots.js';

/** A module that C++ made needs its properties. */
function mirrored<Make extends (...args: never[]) => Module>(make: Make): Make {
  return ((...args: never[]): Module => {
    const module = make(...args);
    mirror(module);
    return module;
  }) as Make;
}

export type Embedding = layers.Embedding;
/** A table of vectors, looked up by integer ids. */
export const Embedding = Object.assign(layers.Embedding, {
  /** A layer whose weight shares the storage of `embeddings`. */
  from_pretrained: mirrored(host.from_pretrained),
});

export type EmbeddingBag = layers.EmbeddingBag;
/** The sum, mean or maximum of each bag of vectors, looked up by integer ids. */
export const EmbeddingBag = Object.assign(layers.EmbeddingBag, {
  /** A layer whose weight shares the storage of `embeddings`. */
  from_pretrained: mirrored(host.bag_from_pretrained),
});

export type Transformer = layers.Transformer;
/** An encoder and a decoder, as in "Attention Is All You Need". */
export const Transformer = Object.assign(layers.Transformer, {
  /** The mask that hides later positions: -Infinity above the diagonal, and zero elsewhere. */
  generate_square_subsequent_mask: host.generate_square_subsequent_mask,
});
