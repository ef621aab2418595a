import * as torch from '../../../dist/index.js';

/** Starts, loads, runs and fails, all from bytes. */
export function from_bytes({ wasm, weights }) {
  torch.init_sync({ wasm });
  const layer = new torch.nn.Linear(2, 1);
  layer.load_state_dict(torch.load_sync(weights));

  const result = { printed: String(layer.forward(torch.tensor([2, 3]))) };
  result.keys = Object.keys(torch.load_sync(torch.save({ 'größe.重み': layer.bias })));
  try {
    layer.forward(torch.ones(3));
  } catch (error) {
    result.error = error instanceof Error && error.message;
  }
  return result;
}
