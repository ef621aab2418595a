// Picks, fetches and compiles the wasm file.
import { check_response, fetch_checked, file_path, locate, node_files } from './fetching.js';
import type { InitOptions, RuntimeInfo } from './init.js';

/** Validates a function that uses `f32x4.relaxed_madd`. */
export function has_relaxed_simd(): boolean {
  const header = [0, 97, 115, 109, 1, 0, 0, 0];
  const one_vector_function = [1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0];
  const its_code = [10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0, 253, 133, 2, 11];
  return WebAssembly.validate(new Uint8Array([...header, ...one_vector_function, ...its_code]));
}

async function compile_response(response: Response): Promise<WebAssembly.Module> {
  const can_stream = response.headers.get('content-type') === 'application/wasm';
  return can_stream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

async function compile(wasm: NonNullable<InitOptions['wasm']>): Promise<WebAssembly.Module> {
  if (wasm instanceof WebAssembly.Module) return wasm;
  if (ArrayBuffer.isView(wasm) || wasm instanceof ArrayBuffer) return WebAssembly.compile(wasm);
  const is_response = typeof wasm === 'object' && 'arrayBuffer' in wasm;
  try {
    if (is_response) return await compile_response(check_response(wasm));
    const path = file_path(wasm);
    return await (path
      ? WebAssembly.compile(node_files()!.readFileSync(path))
      : compile_response(await fetch_checked(wasm)));
  } catch (cause) {
    if (!(cause instanceof WebAssembly.CompileError)) throw cause;
    const where = is_response ? wasm.url : String(wasm);
    throw new Error(
      `init: ${where} is not a wasm file that this engine can run; does the server send a page instead?`,
      { cause },
    );
  }
}

/** Written out in full, so that bundlers see every file. */
function packaged_wasm(simd: RuntimeInfo['simd'], has_threads: boolean): URL {
  if (has_threads) {
    return simd === 'relaxed'
      ? new URL('./torchlet-relaxed-threads.wasm', import.meta.url)
      : new URL('./torchlet-plain-threads.wasm', import.meta.url);
  }
  return simd === 'relaxed'
    ? new URL('./torchlet-relaxed.wasm', import.meta.url)
    : new URL('./torchlet-plain.wasm', import.meta.url);
}

/** The given wasm file, or else the one that suits this engine. */
export const download_wasm = ({ wasm, simd }: InitOptions, has_threads = false): Promise<WebAssembly.Module> =>
  compile(wasm ?? locate(packaged_wasm(simd ?? (has_relaxed_simd() ? 'relaxed' : 'plain'), has_threads)));
