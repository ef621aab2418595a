// Writes a heat's module as an ONNX file, so that the peer gets the same weights without a download.
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';

import { encode, type Message } from './protobuf.ts';

const IR_VERSION = 9;
const OPSET = 20;
const FLOAT = 1;
const INT_ATTRIBUTE = 2;
const INTS_ATTRIBUTE = 7;

/** Where each of ONNX's gates is among PyTorch's. */
const GATE_ORDER = { LSTM: [0, 3, 1, 2], GRU: [1, 0, 2] };

interface Operator {
  type: string;
  weights?: Tensor[];
  attributes?: Record<string, number | number[]>;
}

/** The fused node, which is ONNX Runtime's fastest form of these layers. */
function recurrent_operator(layer: nn.LSTM | nn.GRU): Operator {
  const type = layer instanceof nn.LSTM ? 'LSTM' : 'GRU';
  const [weight_ih, weight_hh, bias_ih, bias_hh] = layer.parameters().map((parameter) => {
    const gates = parameter.split(layer.hidden_size);
    return torch.cat(GATE_ORDER[type].map((at) => gates[at])).unsqueeze(0);
  });
  return {
    type,
    weights: [weight_ih, weight_hh, torch.cat([bias_ih, bias_hh], 1)],
    attributes: { hidden_size: layer.hidden_size, ...(type === 'GRU' && { linear_before_reset: 1 }) },
  };
}

function operator_of(layer: nn.Module): Operator {
  const weights = layer.parameters();
  if (layer instanceof nn.ReLU) return { type: 'Relu' };
  if (layer instanceof nn.GELU) return { type: 'Gelu' };
  if (layer instanceof nn.Linear) return { type: 'Gemm', weights, attributes: { transB: 1 } };
  if (layer instanceof nn.LSTM || layer instanceof nn.GRU) return recurrent_operator(layer);
  if (layer instanceof nn.Conv1d || layer instanceof nn.Conv2d) {
    const padding = layer.padding as number[];
    const attributes = { strides: layer.stride as number[], pads: [...padding, ...padding], group: layer.groups };
    return { type: 'Conv', weights, attributes };
  }
  throw new Error(`${layer.name()} has no ONNX form here`);
}

// The messages of onnx.proto, by its field numbers.
const attribute_proto = ([name, value]: [string, number | number[]]): Message =>
  Array.isArray(value) ? { 1: name, 8: value, 20: INTS_ATTRIBUTE } : { 1: name, 3: value, 20: INT_ATTRIBUTE };

const node_proto = ({ type, attributes = {} }: Operator, inputs: string[], outputs: string[]): Message => ({
  1: inputs,
  2: outputs,
  4: type,
  5: Object.entries(attributes).map(attribute_proto),
});

const tensor_proto = (name: string, tensor: Tensor): Message => ({
  1: tensor.shape,
  2: FLOAT,
  8: name,
  9: new Uint8Array(tensor.data().buffer),
});

function value_info_proto(name: string, shape?: number[]): Message {
  const tensor_type = { 1: FLOAT, 2: shape ? { 1: shape.map((size) => ({ 1: size })) } : [] };
  return { 1: name, 2: { 1: tensor_type } };
}

function model_proto(nodes: Message[], weights: Message[], inputs: Message[], outputs: Message[]): Message {
  const graph = { 1: nodes, 2: 'heat', 5: weights, 11: inputs, 12: outputs };
  return { 1: IR_VERSION, 7: graph, 8: { 2: OPSET } };
}

/** @param shapes The input's, then those of a recurrent layer's state, which is an output too. */
export function onnx_file(module: nn.Module, shapes: number[][]): Uint8Array {
  const layers = module instanceof nn.Sequential ? [...module] : [module];
  const state = shapes.slice(1).map((_, at) => `state${at}`);
  const next_state = state.map((name) => `next_${name}`);
  // The state comes after the sequences' lengths, which are left out.
  const state_inputs = state.length > 0 ? ['', ...state] : [];

  const weights: Message[] = [];
  const nodes = layers.map(operator_of).map((operator, at) => {
    const names = (operator.weights ?? []).map((tensor) => {
      const name = `weight${weights.length}`;
      weights.push(tensor_proto(name, tensor));
      return name;
    });
    return node_proto(operator, [`x${at}`, ...names, ...state_inputs], [`x${at + 1}`, ...next_state]);
  });

  const inputs = ['x0', ...state].map((name, at) => value_info_proto(name, shapes[at]));
  const outputs = [`x${layers.length}`, ...next_state].map((name) => value_info_proto(name));
  return encode(model_proto(nodes, weights, inputs, outputs));
}
