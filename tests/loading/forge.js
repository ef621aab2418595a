// Builds files byte by byte, for cases that no real writer produces.

export const utf8 = (text) => new TextEncoder().encode(text);

/** Joins byte arrays, and strings whose characters are bytes. */
export function join(...parts) {
  const pieces = parts.map((part) => (typeof part === 'string' ? Uint8Array.from(part, (c) => c.charCodeAt(0)) : part));
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  pieces.reduce((at, piece) => (whole.set(piece, at), at + piece.length), 0);
  return whole;
}

export const little_endian = (value, bytes) =>
  new Uint8Array(new BigUint64Array([BigInt(value)]).buffer).subarray(0, bytes);

export function safetensors(header, data = new Uint8Array(0)) {
  const json = utf8(typeof header === 'string' ? header : JSON.stringify(header));
  return join(little_endian(json.length, 8), json, data);
}

/** A protocol 2 pickle of the given opcodes. */
export const pickle = (...opcodes) => join('\x80\x02', ...opcodes, '.');
export const pickled_text = (text) => join('X', little_endian(text.length, 4), text);
const pickled_int = (value) => join('\x8a\x08', little_endian(value, 8));

/** The opcodes for a one-dimensional view of the storage `data/0`. */
export const pickled_tensor = ({ count, offset = 0, size = count, stride = 1, storage = 'FloatStorage' }) =>
  join(
    ...['ctorch._utils\n_rebuild_tensor_v2\n((', pickled_text('storage'), `ctorch\n${storage}\n`],
    ...[pickled_text('0'), pickled_text('cpu'), pickled_int(count), 'tQ', pickled_int(offset)],
    ...[pickled_int(size), '\x85', pickled_int(stride), '\x85\x89}tR'],
  );

export function npy(descriptor, shape, data) {
  const header = `{'descr': '${descriptor}', 'fortran_order': False, 'shape': (${shape}), }\n`;
  return join('\x93NUMPY\x01\x00', little_endian(header.length, 2), header, data);
}

/** A bit at a time, straight from the definition. */
export function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit += 1) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** A ZIP archive. Each entry is `{ name, data }`, and may claim a `method`, a `size` and a `crc`. */
export function zip(...entries) {
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const { name, data, method = 0, size = data.length, crc = crc32(data) } of entries) {
    const fields = join(
      ...['\x14\0\0\0', little_endian(method, 2), '\0\0\0\0', little_endian(crc, 4)],
      ...[little_endian(data.length, 4), little_endian(size, 4), little_endian(name.length, 2), '\0\0'],
    );
    directory.push(join('PK\x01\x02\x14\0', fields, new Uint8Array(10), little_endian(offset, 4), name));
    bodies.push(join('PK\x03\x04', fields, name, data));
    offset += bodies.at(-1).length;
  }
  const [listing, count] = [join(...directory), little_endian(entries.length, 2)];
  const end = ['PK\x05\x06\0\0\0\0', count, count, little_endian(listing.length, 4), little_endian(offset, 4), '\0\0'];
  return join(...bodies, listing, ...end);
}

/** What `torch.save` would write for these opcodes and one storage. */
export const torch_archive = (opcodes, storage) =>
  zip({ name: 'archive/data.pkl', data: pickle(opcodes) }, { name: 'archive/data/0', ...storage });
