/**
 * The bytes of a file in the repository, in Node and in the browser.
 * @param path From the repository's root.
 */
export async function read_file(path) {
  const files = globalThis.process?.getBuiltinModule?.('node:fs/promises');
  if (files) return new Uint8Array(await files.readFile(path));
  const response = await fetch(`/${path}`);
  if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
