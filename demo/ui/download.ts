/** Downloads a file, and tells `on_progress` how many bytes have arrived. */
export async function download(
  url: string,
  on_progress?: (loaded: number) => void,
  signal?: AbortSignal,
): Promise<ArrayBuffer> {
  const { host } = new URL(url, location.href);
  const unreachable = (cause: unknown): never => {
    throw new Error(`The connection to ${host} failed.`, { cause });
  };
  const response = await fetch(url, { signal }).catch(unreachable);
  if (!response.ok) throw new Error(`${host} answered with HTTP ${response.status}.`);

  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream): void {
      loaded += chunk.length;
      on_progress?.(loaded);
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body!.pipeThrough(counter)).arrayBuffer().catch(unreachable);
}
