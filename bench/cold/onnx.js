// ONNX Runtime Web's side of a cold trial.
import { onnx_tensor, open_session, start_onnx } from '../onnx.js';

/** @type {import('./trial.js').Side} */
export async function open(parts, { packages }) {
  start_onnx(packages && `${packages}/onnxruntime-web/dist/`);
  /** @type {Awaited<ReturnType<typeof open_session>>[]} */
  const sessions = [];
  for (const { file } of parts) sessions.push(await open_session(file));

  return async () => {
    const outputs = [];
    for (const [part, session] of sessions.entries()) {
      const feeds = session.inputNames.map((name, at) => [name, onnx_tensor(parts[part].inputs[at])]);
      outputs.push((await session.run(Object.fromEntries(feeds)))[session.outputNames[0]]);
    }
    return /** @type {Float32Array} */ (outputs[0].data);
  };
}
