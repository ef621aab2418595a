// Writes as much of Protocol Buffers as an ONNX file needs.
import { leb128 } from '../../scripts/leb128.js';

/** A number is a whole one that is not negative, an array repeats its field, and an object is a nested message. */
type Value = number | string | Uint8Array | Message;
/** Values by field number. */
export interface Message {
  [field: number]: Value | Value[];
}

const VARINT = 0;
const LENGTH_DELIMITED = 2;

function field_parts(field: number, value: Value): ArrayLike<number>[] {
  if (typeof value === 'number') return [leb128(8 * field + VARINT), leb128(value)];
  const bytes =
    typeof value === 'string' ? new TextEncoder().encode(value) : value instanceof Uint8Array ? value : encode(value);
  return [leb128(8 * field + LENGTH_DELIMITED), leb128(bytes.length), bytes];
}

export function encode(message: Message): Uint8Array {
  const parts = Object.entries(message).flatMap(([field, values]) =>
    [values].flat().flatMap((value: Value) => field_parts(Number(field), value)),
  );
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}
