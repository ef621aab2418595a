// The wasm files that the linker does not make.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT } from './run.js';
import { binaryen_program } from './toolchain.js';

/**
 * The same program, importing a shared memory. Nothing else sets a file for threads apart.
 * @param {Buffer} wasm
 */
export function with_shared_memory(wasm) {
  // A memory import is its kind, its flags, the initial pages in one byte, and the most pages, 65,536.
  const [MEMORY, HAS_MAXIMUM, IS_SHARED] = [2, 1, 2];
  const flags = wasm.indexOf(Uint8Array.of(0x80, 0x80, 0x04)) - 2;
  if (wasm[flags - 1] !== MEMORY || wasm[flags] !== HAS_MAXIMUM) throw new Error("the memory's import was not found");
  return wasm.with(flags, HAS_MAXIMUM | IS_SHARED);
}

/** Assembles `web/heap_copy.wat` into a TypeScript module of its bytes. */
export function assemble_heap_copy() {
  const features = ['--enable-gc', '--enable-reference-types', '--enable-simd'];
  const wasm = execFileSync(binaryen_program('wasm-as'), [...features, 'web/heap_copy.wat', '-o', '-'], {
    cwd: ROOT,
  });

  const forms = Object.entries({ HEAP_COPY: wasm, HEAP_COPY_SHARED: with_shared_memory(wasm) });
  const lines = forms.map(([name, bytes]) => `export const ${name} = [${bytes.join()}];\n`);
  writeFileSync(join(ROOT, 'web', 'generated', 'heap_copy.ts'), lines.join(''));
}
