// The network of g2p-en (https://github.com/Kyubyong/g2p, Apache-2.0 licence), which guesses pronunciations.
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';

const { pack_padded_sequence, pad_sequence } = nn.utils.rnn;

const LETTERS = ['<pad>', '<unknown>', '<end>', ...'abcdefghijklmnopqrstuvwxyz'];
const SOUNDS =
  'AA* AE* AH* AO* AW* AY* B CH D DH EH* ER* EY* F G HH IH* IY* JH K L M N NG OW* OY* P R S SH T TH UH* UW UW* V W Y Z ZH';
/** A vowel, starred above, has three stresses. */
const PHONEMES = ['<pad>', '<unknown>', '<start>', '<end>'].concat(
  SOUNDS.split(' ').flatMap((sound) =>
    sound.endsWith('*') ? ['0', '1', '2'].map((stress) => sound.replace('*', stress)) : sound,
  ),
);
const WIDTH = 256;
const STEPS = 20;

export class G2p extends nn.Module {
  enc_emb = new nn.Embedding(LETTERS.length, WIDTH);
  enc = new nn.GRU(WIDTH, WIDTH, { batch_first: true });
  dec_emb = new nn.Embedding(PHONEMES.length, WIDTH);
  dec = new nn.GRUCell(WIDTH, WIDTH);
  fc = new nn.Linear(WIDTH, PHONEMES.length);

  /** The checkpoint is NumPy's, with names such as `enc_w_ih` for `enc.weight_ih_l0`. */
  static async from_checkpoint(source: string | URL | Uint8Array): Promise<G2p> {
    const arrays = (await torch.load(source)) as Record<string, Tensor>;
    const rename = (name: string): string =>
      name
        .replace(/^(enc_.+h)$/, '$1_l0')
        .replace(/_emb$/, '_emb.weight')
        .replace(/_w(?=_|$)/, '.weight')
        .replace(/_b(?=_|$)/, '.bias');
    const model = new G2p();
    model.load_state_dict(Object.fromEntries(Object.entries(arrays).map(([name, array]) => [rename(name), array])));
    return model;
  }

  /** Takes padded letter ids [words, longest] in any order, and gives logits [words, 20, phonemes]. */
  override forward(ids: Tensor, lengths: Tensor | number[]): Tensor {
    const packed = pack_padded_sequence(this.enc_emb.forward(ids), lengths, {
      batch_first: true,
      enforce_sorted: false,
    });
    let hidden = this.enc.forward(packed)[1].index(0);
    let previous = torch.full([ids.size(0)], PHONEMES.indexOf('<start>'), { dtype: 'int64' });
    const logits = [];
    for (let step = 0; step < STEPS; step += 1) {
      hidden = this.dec.forward(this.dec_emb.forward(previous), hidden);
      logits.push(this.fc.forward(hidden));
      previous = logits[step].argmax(-1);
    }
    return torch.stack(logits, 1);
  }

  /** Each word's ARPAbet phonemes. */
  pronounce(words: string[]): string[][] {
    const id_of = (letter: string): number => Math.max(LETTERS.indexOf(letter), LETTERS.indexOf('<unknown>'));
    const rows = words.map((word) => [...word.toLowerCase(), '<end>'].map(id_of));
    const ids = pad_sequence(
      rows.map((row) => torch.tensor(row, { dtype: 'int64' })),
      { batch_first: true },
    );
    const best = this.forward(
      ids,
      rows.map((row) => row.length),
    ).argmax(-1);
    return best.tolist<number[][]>().map((row) => {
      const phonemes = [...row.map((id) => PHONEMES[id]), '<end>'];
      return phonemes.slice(0, phonemes.indexOf('<end>'));
    });
  }
}
