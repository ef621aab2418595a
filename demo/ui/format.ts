// Numbers as people read them. A unit follows its number after a space.
export { show_shape } from '../../web/cli/report.ts';

export function show_number(value: number, digits = 3): string {
  const is_extreme = value !== 0 && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e7);
  const text = is_extreme ? value.toExponential(1) : value.toLocaleString('en', { maximumSignificantDigits: digits });
  return text.replaceAll('-', '−');
}

export const show_count = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, noun: string): string => `${show_count(count)} ${noun}${count === 1 ? '' : 's'}`;

export function show_time(milliseconds: number): string {
  if (milliseconds >= 1000) return `${show_number(milliseconds / 1000)} s`;
  return milliseconds >= 1 ? `${show_number(milliseconds)} ms` : `${show_number(milliseconds * 1000)} µs`;
}

export function show_bytes(bytes: number): string {
  const units = ['B', 'KB', 'MB', 'GB'];
  const power = Math.max(0, Math.min(Math.floor(Math.log10(bytes) / 3), units.length - 1));
  return `${show_number(bytes / 1000 ** power)} ${units[power]}`;
}

export const show_percent = (share: number): string => `${(100 * share).toFixed(1)} %`;

export const message_of = (error: unknown): string => (error instanceof Error ? error.message : String(error));
