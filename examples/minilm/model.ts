// The twin of Transformers' `BertModel`, with the sizes of all-MiniLM-L6-v2.
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';

const { gelu, normalize, scaled_dot_product_attention } = nn.functional;

const VOCABULARY = 30522;
const WIDTH = 384;
const INNER_WIDTH = 1536;
const HEADS = 12;
const LAYERS = 6;
const EPS = 1e-12;
export const MOST_TOKENS = 512;

class Embeddings extends nn.Module {
  word_embeddings = new nn.Embedding(VOCABULARY, WIDTH, { padding_idx: 0 });
  position_embeddings = new nn.Embedding(MOST_TOKENS, WIDTH);
  token_type_embeddings = new nn.Embedding(2, WIDTH);
  LayerNorm = new nn.LayerNorm(WIDTH, EPS);
  position_ids = new nn.Buffer(torch.arange(MOST_TOKENS).unsqueeze(0));

  override forward(ids: Tensor): Tensor {
    const words = this.word_embeddings.forward(ids);
    const types = this.token_type_embeddings.forward(torch.zeros_like(ids));
    const positions = this.position_embeddings.forward(this.position_ids.narrow(1, 0, ids.size(1)));
    return this.LayerNorm.forward(words.add(types).add(positions));
  }
}

class SelfAttention extends nn.Module {
  query = new nn.Linear(WIDTH, WIDTH);
  key = new nn.Linear(WIDTH, WIDTH);
  value = new nn.Linear(WIDTH, WIDTH);

  override forward(states: Tensor, mask: Tensor): Tensor {
    const heads = (layer: nn.Linear): Tensor => layer.forward(states).unflatten(-1, [HEADS, -1]).transpose(1, 2);
    const mixed = scaled_dot_product_attention(heads(this.query), heads(this.key), heads(this.value), mask);
    return mixed.transpose(1, 2).flatten(2);
  }
}

class Output extends nn.Module {
  dense: nn.Linear;
  LayerNorm = new nn.LayerNorm(WIDTH, EPS);

  constructor(inputs: number) {
    super();
    this.dense = new nn.Linear(inputs, WIDTH);
  }

  override forward(states: Tensor, residual: Tensor): Tensor {
    return this.LayerNorm.forward(this.dense.forward(states).add(residual));
  }
}

class Attention extends nn.Module {
  self = new SelfAttention();
  output = new Output(WIDTH);

  override forward(states: Tensor, mask: Tensor): Tensor {
    return this.output.forward(this.self.forward(states, mask), states);
  }
}

class Intermediate extends nn.Module {
  dense = new nn.Linear(WIDTH, INNER_WIDTH);

  override forward(states: Tensor): Tensor {
    return gelu(this.dense.forward(states));
  }
}

class Layer extends nn.Module {
  attention = new Attention();
  intermediate = new Intermediate();
  output = new Output(INNER_WIDTH);

  override forward(states: Tensor, mask: Tensor): Tensor {
    const attended = this.attention.forward(states, mask);
    return this.output.forward(this.intermediate.forward(attended), attended);
  }
}

class Encoder extends nn.Module {
  layer = new nn.ModuleList(Array.from({ length: LAYERS }, () => new Layer()));

  override forward(states: Tensor, mask: Tensor): Tensor {
    for (const layer of this.layer) states = layer.forward(states, mask);
    return states;
  }
}

class Pooler extends nn.Module {
  dense = new nn.Linear(WIDTH, WIDTH);

  override forward(states: Tensor): Tensor {
    return this.dense.forward(states.select(1, 0)).tanh();
  }
}

export class MiniLM extends nn.Module {
  embeddings = new Embeddings();
  encoder = new Encoder();
  pooler = new Pooler();

  /** Takes [sentences, tokens] twice; the mask is 0 at padding. */
  override forward(input_ids: Tensor, attention_mask: Tensor): { last_hidden_state: Tensor; pooler_output: Tensor } {
    const mask = attention_mask.ne(0).index(':', null, null);
    const states = this.encoder.forward(this.embeddings.forward(input_ids), mask);
    return { last_hidden_state: states, pooler_output: this.pooler.forward(states) };
  }
}

/** Each sentence's mean state, at unit length, from this model or from its exported program. */
export function embed(sentences: number[][], run: (input_ids: Tensor, attention_mask: Tensor) => Tensor): Tensor {
  return torch.scope(() => {
    const rows = sentences.map((ids) => torch.tensor(ids, { dtype: 'int64' }));
    const ids = nn.utils.rnn.pad_sequence(rows, { batch_first: true });
    const mask = ids.ne(0).long();
    return normalize(run(ids, mask).mul(mask.unsqueeze(-1)).sum(1));
  });
}
