// Reads the case files that tests/pytorch/recording/case.py writes.
const HEADER_START = 8;

const ARRAYS = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int8: Int8Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  complex64: Float32Array,
};

/** An op's or layer's name, the same for all its variants: `add` for `torch.add` and `Tensor.add_`. */
export const name_of = (target) => target.replace(/^.*\./, '').replace(/_$/, '');

export const count_of = (shape) => shape.reduce((product, size) => product * size, 1);

/** The cases in a file. Each tensor's description gets its elements as `data`. */
export function read_cases(bytes) {
  const { buffer } = new Uint8Array(bytes);
  const length = new DataView(buffer).getUint32(0, true);
  const attach_data = (value) => {
    if (typeof value !== 'object' || value === null) return;
    if (typeof value.at === 'number') {
      const count = count_of(value.shape) * (value.dtype === 'complex64' ? 2 : 1);
      value.data = new ARRAYS[value.dtype](buffer, HEADER_START + length + value.at, count);
    } else {
      for (const item of Object.values(value)) attach_data(item);
    }
  };
  const cases = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, HEADER_START, length)));
  attach_data(cases);
  return cases;
}

const MOST_SHOWN = 6;

function describe_value(value, inputs) {
  const nested = (item) => describe_value(item, inputs);
  if (Array.isArray(value)) return `[${value.map(nested).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if ('input' in value) {
    const { dtype, shape, view, data } = inputs[value.input];
    const elements = data?.length <= MOST_SHOWN ? `{${data.join(' ')}}` : '';
    return `${dtype}[${shape}]${view ? `/strides[${view[1]}]` : elements}`;
  }
  if ('float' in value) return Number.isInteger(value.float) ? `${value.float}.0` : String(value.float);
  if ('module' in value) return value.module[0];
  if ('packed' in value) return `packed${nested(value.packed)}`;
  return value.int ?? `{${describe_arguments({ args: [], kwargs: value.dict }, inputs)}}`;
}

function describe_arguments({ args, kwargs }, inputs) {
  const named = Object.entries(kwargs).map(([name, value]) => `${name}=${describe_value(value, inputs)}`);
  return [...args.map((value) => describe_value(value, inputs)), ...named].join(', ');
}

/** The case on one line, such as `torch.add(float32[2,3], 1, alpha=2)`. */
export function describe_case(recorded) {
  const { target, inputs, layer } = recorded;
  const forward = layer?.forward ? `.forward(${describe_arguments(layer.forward, inputs)})` : '';
  return `${target}(${describe_arguments(recorded, inputs)})${layer?.training ? '.train()' : ''}${forward}`;
}
