// What the examples' Node programs share: their arguments, and WAV files.
import { readFileSync, writeFileSync } from 'node:fs';

import wavefile from 'wavefile';

/** The program's arguments, or an exit if they do not fit its usage: `name FILE [word]`, or `name WORD...`. */
export function read_arguments(usage: string): string[] {
  const given = process.argv.slice(2);
  const places = usage.split(' ').slice(1);
  const required = places.filter((place) => !place.startsWith('[')).length;
  const fits = (word: string, at: number): boolean => at < required || places[at] === `[${word}]`;
  if (given.length >= required && (usage.endsWith('...') || given.every(fits))) return given;
  console.error(`Usage: npm run example -- ${usage}`);
  process.exit(2);
}

/** The first channel of a WAV file, at the given rate. */
export function read_wav(path: string, sample_rate: number): Float32Array {
  const wav = new wavefile.WaveFile(readFileSync(path));
  wav.toBitDepth('32f');
  if ((wav.fmt as { sampleRate: number }).sampleRate !== sample_rate) wav.toSampleRate(sample_rate);
  const channels = wav.getSamples(false) as Float64Array | Float64Array[];
  return Float32Array.from(Array.isArray(channels) ? channels[0] : channels);
}

/** Writes mono, 16-bit audio. */
export function write_wav(path: string, samples: Float32Array, sample_rate: number): void {
  const wav = new wavefile.WaveFile();
  wav.fromScratch(1, sample_rate, '32f', samples);
  wav.toBitDepth('16');
  writeFileSync(path, wav.toBuffer());
}
