// Runs the heats, off the page's thread, by the method of the project's benchmark.
import * as ort from 'onnxruntime-web';
import * as torch from 'torchlet';
import type { nn, Tensor } from 'torchlet';

import { check_agreement } from '../../bench/agreement.js';
import type { Data } from '../../bench/inputs.js';
import { onnx_contender, start_onnx } from '../../bench/onnx.js';
import { type Contender, time_interleaved } from '../../bench/timing.js';
import { module_contender, to_data, to_tensor } from '../../bench/torchlet.js';
import { answer_calls } from '../ui/worker_calls.ts';
import { HEATS } from './heats.ts';
import { onnx_file } from './onnx_file.ts';

/** Milliseconds a call. */
export interface Times {
  ours: number;
  peer: number;
}

async function prepare(peer_wasm: ArrayBuffer): Promise<{ simd: string; peer_version?: string }> {
  await torch.init();
  start_onnx();
  ort.env.wasm.wasmBinary = peer_wasm;
  return { simd: torch.runtime().simd, peer_version: ort.env.versions.web };
}

/** Like `module_contender`, for a recurrent layer whose state goes from each call to the next. */
function streaming_contender(layer: nn.Module, [input, ...initial]: Data[]): Contender {
  let state = initial.map(to_tensor);
  const run = (): torch.TensorData => {
    const [output, next] = layer.forward(to_tensor(input), state) as [Tensor, Tensor[]];
    state = next;
    return output.data();
  };
  return { run, release: () => layer.dispose() };
}

async function run_heat(index: number): Promise<Times> {
  const { name, shape, state = [], build } = HEATS[index];
  const model = build();
  const shapes = [shape, ...state];
  const inputs = shapes.map((own) => to_data(torch.randn(own)));
  const has_state = state.length > 0;

  const contenders = [
    (has_state ? streaming_contender : module_contender)(model, inputs),
    await onnx_contender(onnx_file(model, shapes), inputs, has_state),
  ];
  await check_agreement(name, contenders);
  const [ours, peer] = await time_interleaved(contenders);
  for (const { release } of contenders) await release?.();
  return { ours: ours / 1000, peer: peer / 1000 };
}

const functions = { prepare, run_heat };
export type Functions = typeof functions;
answer_calls(functions);
