// Replays recorded ATen calls, each as a .pt2 file of one node.
import { readFileSync } from 'node:fs';

import * as torch from 'torchlet';

import { record_aten_calls } from '../../scripts/pytorch/recordings.js';
import { join, zip } from '../loading/forge.js';
import { name_of, read_cases } from '../support/cases.js';
import { OFFERED } from '../support/offered.js';
import { replay } from '../support/replay.js';

const SCALAR_TYPES = { uint8: 1, int8: 2, int32: 4, int64: 5, float32: 7, complex64: 10, bool: 12 };
const LEAF = { type: null, context: null, children_spec: [] };

const tuple_of = (children_spec) => ({ type: 'builtins.tuple', context: 'null', children_spec });

/** Stands for the node's arguments, which are recorded as text. */
const ARGUMENTS = '$arguments';

function program_of({ target, overload, inputs, result }, read_count) {
  const graph = { tensor_values: {}, sym_int_values: {}, sym_float_values: {}, sym_bool_values: {} };
  const declare = (name, value) => {
    if (value === null) return { as_none: true };
    if (value.dtype) {
      const sizes = value.shape.map((size) => ({ as_int: size }));
      graph.tensor_values[name] = { dtype: SCALAR_TYPES[value.dtype], sizes };
      return { as_tensor: { name } };
    }
    const kind = typeof value === 'boolean' ? 'bool' : typeof value === 'number' || value.int ? 'int' : 'float';
    graph[`sym_${kind}_values`][name] = { as_expr: { expr_str: name } };
    return { [`as_sym_${kind}`]: { as_name: name } };
  };

  graph.inputs = inputs.map((input, index) => declare(`x${index}`, input));
  const outputs = [result].flat().map((leaf, index) => declare(`y${index}`, leaf));
  graph.nodes = [{ target: `torch.ops.${target}.${overload}`, inputs: ARGUMENTS, outputs }];
  graph.outputs = outputs.slice(0, read_count);

  const keywords = { type: 'builtins.dict', context: '[]', children_spec: [] };
  const nesting = {
    in_spec: JSON.stringify([1, tuple_of([tuple_of(inputs.map(() => LEAF)), keywords])]),
    out_spec: JSON.stringify([1, Array.isArray(result) ? tuple_of(graph.outputs.map(() => LEAF)) : LEAF]),
  };
  const signature = {
    input_specs: graph.inputs.map((arg) => ({ user_input: { arg } })),
    output_specs: graph.outputs.map((arg) => ({ user_output: { arg } })),
  };
  return {
    schema_version: { major: 8, minor: 15 },
    range_constraints: {},
    graph_module: { graph, signature, module_call_graph: [{ fqn: '', signature: nesting }] },
  };
}

const file_of = (program, arguments_text) =>
  zip(
    { name: 'call/archive_format', data: join('pt2') },
    { name: 'call/models/model.json', data: join(JSON.stringify(program).replace(`"${ARGUMENTS}"`, arguments_text)) },
    { name: 'call/data/weights/model_weights_config.json', data: join('{"config":{}}') },
  );

function replay_reading(recorded, read_count) {
  let program;
  try {
    program = torch.export.load_sync(file_of(program_of(recorded, read_count), recorded.arguments));
  } catch (error) {
    return { kind: error instanceof WebAssembly.RuntimeError ? 'crash' : 'refused', message: error.message };
  }
  const expected = read_count ? { ...recorded, result: recorded.result.slice(0, read_count) } : recorded;
  const difference = replay(expected, (...tensors) => program.forward(...tensors));
  program.dispose();
  return difference;
}

/** As `replay`. A program that reads only the first of several results may run another op, so that is tried too. */
export function replay_aten_call(recorded) {
  const has_others = recorded.result?.length > 1 && !('picks_along' in recorded);
  return (has_others ? replay_reading(recorded, 1) : null) ?? replay_reading(recorded);
}

/** The calls that everything in the package comes to in PyTorch, by names such as `add.Tensor`. */
export function aten_calls() {
  const names = [...new Set([...OFFERED].map(name_of))].sort();
  const calls = new Map();
  for (const recorded of read_cases(readFileSync(record_aten_calls(names)))) {
    const name = `${recorded.target.replace(/^aten\./, '')}.${recorded.overload}`;
    if (!calls.has(name)) calls.set(name, []);
    calls.get(name).push(recorded);
  }
  return calls;
}
