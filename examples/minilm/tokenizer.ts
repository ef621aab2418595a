// BERT's uncased WordPiece tokenizer.
import { MOST_TOKENS } from './model.ts';

const LONGEST_WORD = 100;
// Punctuation, ASCII's symbols and Chinese characters stand alone.
const ALONE = String.raw`\p{P}!-/:-@\[-\x60{-~\p{Unified_Ideograph}`;
const WORD = new RegExp(String.raw`[${ALONE}]|[^\s${ALONE}]+`, 'gu');

export class Tokenizer {
  private readonly ids: Map<string, number>;

  /** Takes the text of `vocab.txt`. */
  constructor(vocabulary: string) {
    this.ids = new Map(vocabulary.split(/\r?\n/).map((piece, id) => [piece, id]));
  }

  encode(text: string): number[] {
    const plain = text
      .replace(/(?![\t\n\r])\p{C}/gu, '')
      .normalize('NFD')
      .replace(/\p{Mn}/gu, '')
      .toLowerCase();
    const pieces = (plain.match(WORD) ?? []).flatMap((word) => this.split(word));
    return ['[CLS]', ...pieces.slice(0, MOST_TOKENS - 2), '[SEP]'].map((piece) => this.ids.get(piece)!);
  }

  /** Takes the longest known piece each time. */
  private split(word: string): string[] {
    if (word.length > LONGEST_WORD) return ['[UNK]'];
    const pieces = [];
    for (let start = 0, end = word.length; start < word.length; start = end, end = word.length) {
      const piece = (): string => (start > 0 ? '##' : '') + word.slice(start, end);
      while (end > start && !this.ids.has(piece())) end -= 1;
      if (end === start) return ['[UNK]'];
      pieces.push(piece());
    }
    return pieces;
  }
}
