// Runs the heats, off the page's thread, by the method of the project's benchmark.
import * as ort from 'onnxruntime-web';
import * as torch from 'torchlet';
import type { nn, Tensor } from 'torchlet';

import { onnx_contender, start_onnx } from '../../bench/onnx.js';
import { check_agreement, type Contender, time_interleaved } from '../../bench/timing.js';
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

/** The call as a user writes it: nothing is reused, and nothing disposed. */
function torchlet_contender(model: nn.Module, [input, ...initial]: Tensor[]): Contender {
  const [values, shape] = [input.data(), input.shape];
  let state: unknown[] = initial.length > 0 ? [initial] : [];
  const run = (): Float32Array => {
    const result = model.forward(torch.tensor(values, { shape }), ...state);
    const [output, next] = Array.isArray(result) ? result : [result];
    if (state.length > 0) state = [next];
    return output.data();
  };
  return { run, release: () => model.dispose() };
}

async function run_heat(index: number): Promise<Times> {
  const { name, shape, state = [], build } = HEATS[index];
  const model = build();
  const shapes = [shape, ...state];
  const inputs = shapes.map((own) => torch.randn(own));
  const data = inputs.map((input) => ({
    dtype: 'float32' as const,
    shape: input.shape,
    values: input.data() as Float32Array,
  }));

  const contenders = [
    torchlet_contender(model, inputs),
    await onnx_contender(onnx_file(model, shapes), data, state.length > 0),
  ];
  await check_agreement(name, contenders);
  const [ours, peer] = await time_interleaved(contenders);
  for (const { release } of contenders) await release?.();
  return { ours: ours / 1000, peer: peer / 1000 };
}

const functions = { prepare, run_heat };
export type Functions = typeof functions;
answer_calls(functions);
