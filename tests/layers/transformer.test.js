import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const encoder_layer = (named = {}) => new nn.TransformerEncoderLayer(4, 2, { dim_feedforward: 6, ...named });
const transformer = (named = {}) => new nn.Transformer(4, 2, 2, 1, { dim_feedforward: 6, ...named });
const names = (named) => named.map(([name]) => name);

class Scale extends nn.Module {
  factor = new nn.Parameter(torch.tensor(2));
  forward(input) {
    return input.mul(this.factor);
  }
}

describe('children that C++ built', () => {
  test('have their classes and properties at every depth', () => {
    const model = transformer();
    const layer = model.decoder.layers.at(0);
    expect(model.encoder).toBeInstanceOf(nn.TransformerEncoder);
    expect(model.encoder.layers).toBeInstanceOf(nn.ModuleList);
    expect(layer).toBeInstanceOf(nn.TransformerDecoderLayer);
    expect(layer.multihead_attn.out_proj).toBeInstanceOf(nn.Linear);
    expect(layer.linear1.weight).toBeInstanceOf(nn.Parameter);
    expect([layer.dropout.p, layer.activation, model.encoder.layers.length]).toEqual([0.1, 'relu', 2]);
  });

  test('run their hooks, which may replace the output', () => {
    const [layer, x] = [encoder_layer(), torch.randn(3, 1, 4)];
    const seen = [];
    layer.self_attn.register_forward_hook((module, args, output) => void seen.push(module, args[3], output));
    layer.norm2.register_forward_hook((module, args, output) => output.mul(0));
    expect_close(layer.forward(x), torch.zeros(3, 1, 4));
    expect(seen[0]).toBe(layer.self_attn);
    expect(seen[1]).toEqual({ attn_mask: null, key_padding_mask: null, need_weights: false, is_causal: false });
    expect([seen[2][0].shape, seen[2][1]]).toEqual([[3, 1, 4], null]);
  });

  test("can be replaced by the user's modules", () => {
    const [layer, x] = [encoder_layer(), torch.randn(3, 1, 4)];
    layer.norm2 = new nn.Identity();
    const plain = layer.forward(x);
    layer.norm2 = new Scale();
    expect_close(layer.forward(x), plain.mul(2));
    expect(names(layer.named_parameters())).toContain('norm2.factor');
  });

  test('pass on what a replacement throws, and leak nothing', () => {
    const [model, x] = [transformer(), torch.randn(3, 1, 4)];
    const problem = new SyntaxError('from the hook');
    const hook = model.encoder.layers.at(1).linear1.register_forward_hook(() => {
      throw problem;
    });
    expect(() => model.forward(x, x)).toThrow(problem);
    hook.remove();

    model.decoder.norm = new (class extends nn.Module {
      forward(input) {
        return input.view(5, 5);
      }
    })();
    const fail = () => expect(() => torch.scope(() => model.forward(x, x))).toThrow(/^view: /);
    fail();
    const before = torch.memory();
    for (let call = 0; call < 3000; call += 1) fail();
    expect(torch.memory().bytes).toBeLessThanOrEqual(before.bytes);
  });

  test('are named when they return the wrong thing, or are gone', () => {
    const [layer, x] = [encoder_layer(), torch.randn(3, 1, 4)];
    layer.linear1.register_forward_hook(() => 'text');
    expect(() => layer.forward(x)).toThrow(/linear1 must return a tensor/);
    layer.linear1 = null;
    expect(() => layer.forward(x)).toThrow(/linear1 must be a module/);
  });

  test('may dispose of their parent while it runs', () => {
    const [model, x] = [transformer(), torch.randn(3, 1, 4)];
    model.encoder.layers.at(0).linear1.register_forward_pre_hook(() => model.dispose());
    expect(() => model.forward(x, x)).toThrow(/must be a module|freed/);
  });

  test('follow a change to the options that they were built from', () => {
    const [model, x] = [transformer(), torch.randn(2, 3, 4)];
    const expected = transformer({ batch_first: true, norm_first: true, activation: 'gelu', layer_norm_eps: 0.5 });
    expected.load_state_dict(model.state_dict());
    model.options().batch_first(true).norm_first(true).activation('gelu').layer_norm_eps(0.5);
    expect_close(model.forward(x, x), expected.forward(x, x));
    expect(() => (model.encoder.num_layers = 5)).toThrow(/only by the constructor/);
  });
});

describe('activation', () => {
  test('may be a name, a function or a module', () => {
    const [named, x] = [encoder_layer({ activation: 'gelu' }), torch.randn(3, 1, 4)];
    const from_options = new nn.TransformerEncoderLayer(
      new nn.TransformerEncoderLayerOptions(4, 2).dim_feedforward(6).activation((input) => nn.functional.gelu(input)),
    );
    const assigned = encoder_layer();
    assigned.activation = new nn.GELU();
    const given = [nn.functional.gelu, new nn.GELU()].map((activation) => encoder_layer({ activation }));
    for (const layer of [...given, from_options, assigned]) {
      layer.load_state_dict(named.state_dict());
      expect_close(layer.forward(x), named.forward(x));
      expect_close(layer.clone().forward(x), named.forward(x));
    }
    expect(String(from_options)).toBe(String(named));
    expect(() => encoder_layer({ activation: 'swish' })).toThrow(/'activation' must be/);
  });

  test('is copied for each layer of a Transformer, and survives reset', () => {
    const [model, x] = [transformer({ activation: new Scale() }), torch.randn(3, 1, 4)];
    const factors = () => names(model.named_parameters()).filter((name) => name.endsWith('activation.factor'));
    expect(factors()).toHaveLength(3);
    model.reset();
    expect(factors()).toHaveLength(3);
    expect(model.decoder.layers.at(0).activation).toBeInstanceOf(Scale);
    expect(model.forward(x, x).shape).toEqual([3, 1, 4]);
  });
});

describe('a stack', () => {
  test('holds independent copies of the layer, and the very norm', () => {
    const [layer, norm, x] = [encoder_layer(), new nn.LayerNorm(4), torch.randn(3, 1, 4)];
    const encoder = new nn.TransformerEncoder(layer, 2, norm);
    const expected = norm.forward(layer.forward(layer.forward(x)));
    layer.linear1.weight.zero_();
    layer.dispose();
    expect(encoder.norm).toBe(norm);
    expect(encoder.layers.at(0).linear1.weight).not.toBe(encoder.layers.at(1).linear1.weight);
    expect_close(encoder.forward(x), expected);
  });

  test("copies a layer of the user's, and calls it as PyTorch does", () => {
    class Recording extends Scale {
      calls = [];
      forward(input, named) {
        this.calls.push(named.is_causal);
        return super.forward(input);
      }
    }
    const encoder = new nn.TransformerEncoder(new Recording(), 3);
    expect_close(encoder.forward(torch.ones(1, 2), { is_causal: true }), [8, 8]);
    expect([...encoder.layers].map((layer) => layer.calls)).toEqual([[true], [true], [true]]);
    expect(names(encoder.named_parameters())).toEqual(['layers.0.factor', 'layers.1.factor', 'layers.2.factor']);
  });

  test('shares nothing with its clone', () => {
    const x = torch.randn(3, 1, 4);
    const encoder = new nn.TransformerEncoder(encoder_layer({ activation: new Scale() }), 2, new nn.LayerNorm(4));
    const [copy, expected] = [encoder.clone(), encoder.forward(x)];
    for (const parameter of encoder.parameters()) parameter.zero_();
    encoder.dispose();
    expect_close(copy.forward(x), expected);
  });

  test('draws new weights at reset', () => {
    const encoder = new nn.TransformerEncoder(encoder_layer(), 2);
    encoder.reset();
    const [first, second] = [...encoder.layers].map((layer) => layer.linear1.weight);
    expect(first.tolist()).not.toEqual(second.tolist());
    expect(encoder.parameters()).toContain(first);
  });
});

test('a Transformer keeps a custom encoder through reset', () => {
  const custom_encoder = new nn.TransformerEncoder(encoder_layer(), 1);
  const model = transformer({ custom_encoder });
  model.reset();
  expect(model.encoder).toBe(custom_encoder);
});

test('dispose frees everything, though modules and tensors were options', () => {
  const before = torch.memory();
  torch.scope(() => {
    const layer = encoder_layer({ activation: new nn.PReLU() });
    const model = transformer({ custom_encoder: new nn.TransformerEncoder(layer, 2, new nn.LayerNorm(4)) });
    const table = nn.Embedding.from_pretrained(torch.ones(3, 4));
    const x = table.forward(torch.tensor([[0], [2]], { dtype: 'int64' }));
    const copy = model.clone();
    copy.forward(model.forward(x, x), x);
    for (const module of [layer, model, copy, table]) module.dispose();
  });
  expect(torch.memory()).toMatchObject({ tensors: before.tensors, bytes: before.bytes });
});

test('the causal mask hides what is above the diagonal', () => {
  expect(nn.Transformer.generate_square_subsequent_mask(2).tolist()).toEqual([
    [0, -Infinity],
    [0, 0],
  ]);
});
