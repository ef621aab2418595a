import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';

import { defineConfig, normalizePath } from 'vite';

import { ROOT } from '../scripts/run.js';

/** Where each of the denoiser's files may be in a folder of models. */
const LOCAL_NAMES = {
  gtcrn: ['gtcrn/model_trained_on_dns3.tar'],
  vad: ['silero-vad/silero_vad.jit', 'silero-vad/silero_vad_weights.jit'],
};

/**
 * The paths of the files that are in the folder. The page downloads any other.
 * @param {string} folder
 * @returns {[model: string, path: string][]}
 */
function local_weights(folder) {
  return Object.entries(LOCAL_NAMES).flatMap(([model, names]) => {
    // npm runs scripts in the package's root, but the path is the user's.
    const path = names.map((name) => resolve(process.env.INIT_CWD ?? '', folder, name)).find(existsSync);
    if (!path) console.warn(`TORCHLET_MODELS has no ${names[0]}, so the demo will download it.`);
    return path ? [[model, normalizePath(path)]] : [];
  });
}

/** @param {string} name A file that a package exports. */
const size_of = (name) => statSync(createRequire(import.meta.url).resolve(name)).size;

export default defineConfig(({ command }) => {
  const folder = command === 'serve' && process.env.TORCHLET_MODELS;
  const weights = folder ? local_weights(folder) : [];
  return {
    base: './',
    appType: 'mpa',
    publicDir: '../build/public', // The API reference.
    define: {
      LOCAL_WEIGHTS: Object.fromEntries(weights.map(([model, path]) => [model, `/@fs/${encodeURI(path)}`])),
      WASM_BYTES: {
        ours: size_of('torchlet/torchlet-relaxed.wasm'),
        peer: size_of('onnxruntime-web/ort-wasm-simd-threaded.wasm'),
      },
    },
    // The race is between CPUs, so the peer needs only its smallest build.
    resolve: { alias: [{ find: /^onnxruntime-web$/, replacement: 'onnxruntime-web/wasm' }] },
    // Vite does not look for dependencies in workers, and would reload the page on meeting this one.
    optimizeDeps: { exclude: ['onnxruntime-web'] },
    server: { fs: { allow: [ROOT, ...weights.map(([, path]) => path)] } },
    worker: { format: 'es' },
    build: {
      outDir: '../build/demo',
      emptyOutDir: true,
      license: { fileName: 'licences.md' },
      reportCompressedSize: false,
    },
  };
});
