// Runs the scenario that the query names, and logs its result as JSON.
import * as torch from '../../../dist/index.js';

const doubled = () => torch.tensor([1, 2]).mul(2).tolist();
const message_from = (target) => new Promise((resolve) => (target.onmessage = ({ data }) => resolve(data)));
const bytes_of = async (url) => (await fetch(url)).arrayBuffer();

async function parcel() {
  await torch.init();
  const weights = torch.save({ weight: torch.tensor([[1, 10]]), bias: torch.tensor([100]) });
  return { wasm: await bytes_of(`/dist/torchlet-${torch.runtime().simd}.wasm`), weights };
}

const scenarios = {
  async start() {
    const memories = [];
    WebAssembly.Memory = class extends WebAssembly.Memory {
      constructor(descriptor) {
        super(descriptor);
        memories.push(this);
      }
    };
    await torch.init();
    return {
      values: doubled(),
      simd: torch.runtime().simd,
      is_isolated: crossOriginIsolated,
      memories: memories.map(({ buffer }) => ({ bytes: buffer.byteLength, kind: buffer.constructor.name })),
    };
  },

  async policy() {
    const violations = [];
    addEventListener('securitypolicyviolation', (event) => violations.push(event.blockedURI));
    await torch.init();
    const values = doubled();

    // This shows that the policy is in force. Events come in order, so any of the library's would be ahead of it.
    const noticed = new Promise((resolve) => addEventListener('securitypolicyviolation', resolve));
    document.head.append(Object.assign(document.createElement('script'), { text: ';' }));
    await noticed;
    return { values, violations };
  },

  async failures() {
    const messages = [];
    for (const options of [{ wasm: '/absent.wasm' }, { wasm: location.pathname }]) {
      messages.push(await torch.init(options).catch((error) => error.message));
    }
    await torch.init({ wasm: new Response(await bytes_of('/dist/torchlet-plain.wasm')) });
    return { messages, values: doubled() };
  },

  async forced_relaxed() {
    return torch.init({ simd: 'relaxed' }).catch((error) => error.message);
  },

  async worklet() {
    const context = new OfflineAudioContext(1, 128, 48_000);
    await context.audioWorklet.addModule('worklet.js');
    return message_from(new AudioWorkletNode(context, 'bare', { processorOptions: await parcel() }).port);
  },

  async service_worker() {
    await navigator.serviceWorker.register('service_worker.js', { type: 'module' });
    const { active } = await navigator.serviceWorker.ready;
    active.postMessage(await parcel());
    return message_from(navigator.serviceWorker);
  },
};

console.log(JSON.stringify(await scenarios[location.search.slice(1)]()));
