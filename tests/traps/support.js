import * as torch from 'torchlet';

/** Fills every parameter with `rest`, and then the named ones with their values, in row-major order. */
export function with_parameters(module, values, rest = 0) {
  for (const parameter of module.parameters()) parameter.fill_(rest);
  const state = module.state_dict();
  for (const [name, elements] of Object.entries(values)) state[name].copy_(new Float32Array(elements));
  return module;
}

/** A batch of one signal with one channel. */
export const signal = (...samples) => torch.tensor([[samples]]);
