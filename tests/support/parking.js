import * as torch from 'torchlet';

/** Makes enough loose tensors that all earlier ones leave wasm memory. */
export function push_out() {
  for (let count = 0; count < 20_000; count += 1) torch.zeros(1);
}
