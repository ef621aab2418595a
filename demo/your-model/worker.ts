// Opens a file from PyTorch. This runs in a worker, so the page stays alive however large the file is.
import * as torch from 'torchlet';

import { load_or_describe } from '../../web/cli/inspect.ts';
import { invent_inputs } from '../../web/cli/invention.ts';
import { measure, type Measurement } from '../../web/cli/measure.ts';
import { count_elements, describe_tensors, find_tensors } from '../../web/cli/tensors.ts';
import { answer_calls } from '../ui/worker_calls.ts';
import { summarise, type Summary } from './summarise.ts';

const SECONDS_OF_TIMING = 1;

export interface Contents {
  tensors: ReturnType<typeof describe_tensors>;
  elements: number;
  /** Only a .pt2 file has one. */
  description?: torch.export.ProgramDescription;
  milliseconds: number;
}

let tensors: torch.Tensor[];
let program: torch.export.ExportedProgram<unknown> | undefined;

async function open(file: Blob): Promise<Contents> {
  await torch.init();
  const start = performance.now();
  const { checkpoint, description } = await load_or_describe(file);
  if (description?.unsupported.length === 0) program = await torch.export.load(file);

  const found = find_tensors(program?.state_dict() ?? checkpoint);
  tensors = [...found.values()];
  return {
    tensors: describe_tensors(found),
    elements: count_elements(found),
    description,
    milliseconds: performance.now() - start,
  };
}

const examine = (index: number): Summary => torch.scope(() => summarise(tensors[index]));

/** Runs the program on made-up inputs, with these values for its dynamic sizes. */
function run(description: torch.export.ProgramDescription, sizes: Record<string, number>): Measurement {
  const { inputs } = invent_inputs(description, new Map(), sizes);
  return measure(() => program!.forward(inputs), SECONDS_OF_TIMING, 'coarse');
}

const functions = { open, examine, run };
export type Functions = typeof functions;
answer_calls(functions);
