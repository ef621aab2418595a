// The twin of `Pronouncer` in train.py.
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';

const { pack_padded_sequence, pad_packed_sequence, pad_sequence } = nn.utils.rnn;

/** The phoneme id that starts and ends a word. */
const BOUNDARY = 0;
const MOST_PHONEMES = 32;

export class Pronouncer extends nn.Module {
  letter_embedding: nn.Embedding;
  encoder = new nn.GRU(new nn.GRUOptions(48, 96).num_layers(2).batch_first(true).bidirectional(true).dropout(0.15));
  bridge = new nn.Linear(192, 144);
  phoneme_embedding: nn.Embedding;
  decoder = new nn.LSTMCell(48, 144);
  query = new nn.Linear(144, 192, { bias: false });
  head: nn.Sequential;

  constructor(
    readonly letters: string,
    readonly phonemes: string[],
  ) {
    super();
    this.letter_embedding = new nn.Embedding(letters.length, 48, { padding_idx: 0 });
    this.phoneme_embedding = new nn.Embedding(phonemes.length, 48);
    this.head = new nn.Sequential(
      new nn.Linear(336, 128),
      new nn.GELU(),
      new nn.Dropout(0.1),
      new nn.Linear(128, phonemes.length),
    );
  }

  /** The checkpoint holds the two alphabets beside the weights. */
  static async from_checkpoint(source: string | URL | Uint8Array): Promise<Pronouncer> {
    const checkpoint = (await torch.load(source)) as {
      letters: string;
      phonemes: string[];
      model: Record<string, Tensor>;
    };
    const model = new Pronouncer(checkpoint.letters, checkpoint.phonemes);
    model.load_state_dict(checkpoint.model);
    return model;
  }

  /** Takes letter ids [words, longest], padded with 0, and gives each word's phoneme ids. */
  override forward(letters: Tensor): number[][] {
    const lengths = letters.ne(0).sum(1);
    const packed = pack_padded_sequence(this.letter_embedding.forward(letters), lengths, true, false);
    const [encoded, final] = this.encoder.forward(packed);
    const [memory] = pad_packed_sequence(encoded, { batch_first: true });
    const is_padding = letters.eq(0).unsqueeze(1);

    const hidden = this.bridge.forward(torch.cat([final.index(-2), final.index(-1)], 1)).tanh();
    let state: [Tensor, Tensor] = [hidden, torch.zeros_like(hidden)];
    let previous = torch.full_like(lengths, BOUNDARY);
    const words = lengths.tolist<number[]>().map(() => ({ ids: [] as number[], has_ended: false }));

    for (let step = 0; step < MOST_PHONEMES && words.some((word) => !word.has_ended); step += 1) {
      state = this.decoder.forward(this.phoneme_embedding.forward(previous), state);
      const scores = this.query.forward(state[0]).unsqueeze(1).matmul(memory.transpose(1, 2));
      const context = scores.masked_fill(is_padding, -Infinity).softmax(-1).matmul(memory).squeeze(1);
      previous = this.head.forward(torch.cat([state[0], context], -1)).argmax(-1);

      previous.tolist<number[]>().forEach((id, at) => {
        words[at].has_ended ||= id === BOUNDARY;
        if (!words[at].has_ended) words[at].ids.push(id);
      });
    }
    return words.map((word) => word.ids);
  }

  /** Finds the words of a text, without their accents, and gives each with its ARPAbet phonemes. */
  pronounce(text: string): { word: string; phonemes: string[] }[] {
    const plain = text
      .toLowerCase()
      .normalize('NFD')
      .replace(/\p{Mark}/gu, '')
      .replaceAll('’', "'");
    const words = plain.match(/[a-z][a-z']*/g) ?? [];
    return this.pronounce_words(words).map((phonemes, at) => ({ word: words[at], phonemes }));
  }

  /** Takes words made of `letters`. */
  pronounce_words(words: string[]): string[][] {
    if (words.length === 0) return [];
    const ids_of = (word: string): number[] => [...word].map((letter) => this.letters.indexOf(letter));
    const rows = words.map((word) => torch.tensor(ids_of(word), { dtype: 'int64' }));
    return this.forward(pad_sequence(rows, { batch_first: true })).map((ids) => ids.map((id) => this.phonemes[id]));
  }
}
