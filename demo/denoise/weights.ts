// Gets the two models' files from their authors' repositories.
import { download } from '../ui/download.ts';
import { message_of } from '../ui/format.ts';

export type Model = 'gtcrn' | 'vad';
export type Weights = Partial<Record<Model, ArrayBuffer>>;

/** The URLs of the files that the development server has in a local folder, from `vite.config.js`. */
declare const LOCAL_WEIGHTS: Partial<Record<Model, string>>;

// Unlike github.com's /raw/ addresses, this host lets other origins read its files.
const HOST = 'https://raw.githubusercontent.com';

const FILES = {
  gtcrn: {
    title: 'GTCRN',
    url: `${HOST}/Xiaobin-Rong/gtcrn/3862c44808dca492ea5a8a145d2dc2a1028d08c8/stream/onnx_models/model_trained_on_dns3.tar`,
    sha256: '250fa2820ea9947704a62dda8e642ba773a067719c5e4294ad95aeab23f06442',
  },
  vad: {
    title: 'Silero VAD',
    url: `${HOST}/snakers4/silero-vad/806dcba3f0b5d95282d0889a074954a2f8c6397b/src/silero_vad/data/silero_vad.jit`,
    sha256: 'e1122837f4154c511485fe0b9c64455f7b929c96fbb8d79fbdb336383ebd3720',
  },
};

/** Both files together, near enough for a progress bar. A compressed response does not give its full length. */
export const TOTAL_BYTES = 3_000_000;

async function check_hash(bytes: ArrayBuffer, expected: string): Promise<void> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  const found = Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
  if (found === expected) return;
  throw new Error(`The file was refused: its SHA-256 begins ${found.slice(0, 8)}, not ${expected.slice(0, 8)}.`);
}

/** Adds the files that `weights` lacks, and gives the reason for each that it could not get. */
export async function fetch_weights(
  weights: Weights,
  on_progress: (loaded: number) => void,
  signal: AbortSignal,
): Promise<string[]> {
  const loaded = { gtcrn: weights.gtcrn?.byteLength ?? 0, vad: weights.vad?.byteLength ?? 0 };

  async function fetch_one(model: Model): Promise<string[]> {
    const { title, url, sha256 } = FILES[model];
    const report = (bytes: number): void => {
      loaded[model] = bytes;
      on_progress(loaded.gtcrn + loaded.vad);
    };
    try {
      const bytes = await download(LOCAL_WEIGHTS[model] ?? url, report, signal);
      // A local file is its owner's choice, and may be another version.
      if (!LOCAL_WEIGHTS[model]) await check_hash(bytes, sha256);
      weights[model] = bytes;
      return [];
    } catch (error) {
      return [`${title}: ${signal.aborted ? 'The download was skipped.' : message_of(error)}`];
    }
  }

  const missing = (['gtcrn', 'vad'] as const).filter((model) => !weights[model]);
  return (await Promise.all(missing.map(fetch_one))).flat();
}

/** Says where the files that are at hand came from. */
export function origin_of(weights: Weights): string {
  const origin = (model: Model): string =>
    `${FILES[model].title} ${LOCAL_WEIGHTS[model] ? 'came from your local folder' : 'passed its SHA-256 check'}.`;
  return (Object.keys(weights) as Model[]).sort().map(origin).join(' ');
}
