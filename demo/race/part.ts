import './style.css';

import peer_wasm_url from 'onnxruntime-web/ort-wasm-simd-threaded.wasm?url';

import timing_source from '../../bench/timing.js?raw';
import { download } from '../ui/download.ts';
import { find } from '../ui/elements.ts';
import { show_figures } from '../ui/figures.ts';
import { show_bytes } from '../ui/format.ts';
import type { Part } from '../ui/part.ts';
import { Status } from '../ui/status.ts';
import { WorkerCalls } from '../ui/worker_calls.ts';
import { heat_row, show_multiple } from './heat_row.ts';
import { HEATS } from './heats.ts';
import heats_source from './heats.ts?raw';
import markup from './view.html?raw';
import type { Functions } from './worker.ts';
import worker_source from './worker.ts?raw';

/** The size of each library's wasm file, which `vite.config.js` measures. */
declare const WASM_BYTES: { ours: number; peer: number };

function start(stage: HTMLElement): void {
  const button = find(stage, 'button');
  const note = find(stage, '.row .note');
  const rows = find(stage, '.heats');
  const figures = find(stage, '.figures');
  const status = new Status(find(stage, '.status'));
  let peer_wasm: ArrayBuffer | undefined;

  function show_outcome(multiple?: number): void {
    show_figures(figures, {
      'as fast, by the geometric mean': multiple === undefined ? '–' : show_multiple(multiple),
      'Torchlet’s wasm, uncompressed': show_bytes(WASM_BYTES.ours),
      'ONNX Runtime Web’s': show_bytes(WASM_BYTES.peer),
    });
  }

  function clear_results(): void {
    rows.replaceChildren(...HEATS.map((heat) => heat_row(heat)));
    show_outcome();
  }

  async function race(calls: WorkerCalls<Functions>): Promise<void> {
    const show_progress = (loaded: number): void =>
      status.busy(`Downloading ONNX Runtime Web: ${show_bytes(loaded)}`, loaded / WASM_BYTES.peer);
    show_progress(0);
    peer_wasm ??= await download(peer_wasm_url, show_progress);
    const { simd, peer_version } = await calls.call('prepare', peer_wasm);
    note.textContent = `Torchlet on ${simd} SIMD, ONNX Runtime Web ${peer_version}`;

    let product = 1;
    for (const [index, heat] of HEATS.entries()) {
      status.busy(`Timing: ${heat.name}`, index / HEATS.length);
      const times = await calls.call('run_heat', index);
      rows.children[index].replaceWith(heat_row(heat, times));
      product *= times.peer / times.ours;
    }
    show_outcome(product ** (1 / HEATS.length));
    status.clear();
  }

  button.addEventListener('click', async () => {
    if (button.ariaDisabled === 'true') return;
    button.ariaDisabled = 'true';
    clear_results();
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    await race(new WorkerCalls(worker)).catch((error) => status.fail('The race stopped.', error));
    worker.terminate();
    button.ariaDisabled = 'false';
    button.textContent = 'Race again';
  });
  note.textContent = `This downloads ONNX Runtime Web, ${show_bytes(WASM_BYTES.peer)}, and takes about ten seconds.`;
  clear_results();
}

export default {
  markup,
  sources: {
    'demo/race/worker.ts': worker_source,
    'demo/race/heats.ts': heats_source,
    'bench/timing.js': timing_source,
  },
  start,
} satisfies Part;
