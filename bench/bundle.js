// Bundles the scripts that a benchmark's engines load.
import { join } from 'node:path';

/**
 * Writes each entry into `node/` and `browser/` in the folder. For a browser, the libraries go in too, as in an app.
 * @param {string} folder
 * @param {import('esbuild').BuildOptions} settings
 */
export async function bundle_for_engines(folder, settings) {
  const { build } = await import('esbuild');
  /** @type {import('esbuild').BuildOptions} */
  const shared = { ...settings, bundle: true, format: 'esm' };
  await build({ ...shared, outdir: join(folder, 'node'), packages: 'external', platform: 'node' });
  await build({ ...shared, outdir: join(folder, 'browser'), alias: { 'onnxruntime-web': 'onnxruntime-web/wasm' } });
}
