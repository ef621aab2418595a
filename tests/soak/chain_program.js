// Writes a .pt2 file of any size without PyTorch.
import { utf8, zip } from '../loading/forge.js';

const FLOAT32 = 7;
const ROWS = { as_expr: { expr_str: "Symbol('s0', positive=True, integer=True)", hint: { as_int: 2 } } };
const LEAF = { type: null, context: null, children_spec: [] };

const int = (value) => ({ as_int: value });
const tensor = (name) => ({ as_tensor: { name } });
const container = (type, context, ...children_spec) => ({ type: `builtins.${type}`, context, children_spec });
const meta = (rows, width) => ({
  dtype: FLOAT32,
  sizes: [rows, int(width)],
  strides: [int(width), int(1)],
  storage_offset: int(0),
});

/**
 * A program for [rows, width], with any number of rows. Each block is relu(x + linear(x)), with a weight of its own.
 * The result is the last block's, or with `sums_all` the sum of all of theirs, which keeps them all alive until the end.
 */
export function chain_program(blocks, width, sums_all = false) {
  const graph = { nodes: [], tensor_values: { x: meta(ROWS, width) }, sym_int_values: {} };
  function call(op, args) {
    const name = `value${graph.nodes.length}`;
    const inputs = Object.entries(args).map(([key, arg]) => ({ name: key, arg: tensor(arg), kind: 1 }));
    graph.nodes.push({ target: `torch.ops.aten.${op}`, inputs, outputs: [tensor(name)] });
    graph.tensor_values[name] = meta(ROWS, width);
    return name;
  }

  const weights = Array.from({ length: blocks }, (_, block) => `weight${block}`);
  const results = ['x'];
  for (const weight of weights) {
    graph.tensor_values[weight] = meta(int(width), width);
    const product = call('linear.default', { input: results.at(-1), weight });
    results.push(call('relu.default', { self: call('add.Tensor', { self: product, other: results.at(-1) }) }));
  }
  const result = sums_all ? results.reduceRight((self, other) => call('add.Tensor', { self, other })) : results.at(-1);

  const signature = {
    input_specs: [
      ...weights.map((name) => ({ parameter: { arg: { name }, parameter_name: name } })),
      { user_input: { arg: tensor('x') } },
    ],
    output_specs: [{ user_output: { arg: tensor(result) } }],
  };
  const call_signature = {
    in_spec: JSON.stringify([1, container('tuple', 'null', container('tuple', 'null', LEAF), container('dict', '[]'))]),
    out_spec: JSON.stringify([1, LEAF]),
    forward_arg_names: ['x'],
  };
  const model = {
    graph_module: {
      graph: { ...graph, inputs: [...weights, 'x'].map(tensor), outputs: [tensor(result)] },
      signature,
      module_call_graph: [{ fqn: '', signature: call_signature }],
    },
    range_constraints: { s0: { min_val: 0, max_val: null } },
    schema_version: { major: 8, minor: 15 },
    torch_version: '2.10.0',
  };
  const stored = (name) => [name, { path_name: name, use_pickle: false, tensor_meta: meta(int(width), width) }];
  const json_files = {
    'models/model.json': model,
    'data/weights/model_weights_config.json': { config: Object.fromEntries(weights.map(stored)) },
    'data/constants/model_constants_config.json': { config: {} },
  };

  const data = new Uint8Array(new Float32Array(width * width).fill(1 / (width * blocks)).buffer);
  return zip(
    ...Object.entries(json_files).map(([name, json]) => ({
      name: `archive/${name}`,
      data: utf8(JSON.stringify(json)),
    })),
    { name: 'archive/archive_format', data: utf8('pt2') },
    ...weights.map((name) => ({ name: `archive/data/weights/${name}`, data })),
  );
}
