// Fails each allocation of a load or a forward in turn. Every failure must be a catchable error that leaks and
// changes nothing, and after which the same call gives the right answer.
import { readFileSync } from 'node:fs';

import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

const { nn } = torch;
const { _fail_allocations: fail_allocations, _allocated_bytes: allocated_bytes } = globalThis.sanitized_instance;

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url));

/** Text that equal results share. */
function digest(value) {
  if (value instanceof torch.Tensor) return `${value.shape}:${value.data()}`;
  if (value instanceof nn.Module) return digest(value.state_dict());
  if (ArrayBuffer.isView(value) || typeof value !== 'object' || value === null) return String(value);
  return Object.entries(value)
    .map(([key, item]) => `${key}=${digest(item)}`)
    .join(' ');
}

function dispose_all(value) {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return;
  if (value.dispose) value.dispose();
  else Object.values(value).forEach(dispose_all);
}

const digest_in_scope = (value) => torch.scope(() => digest(value));

/** Runs `act` on what `prepare` gives, with `failures` allocations failing after `successes`, and again if it throws. */
async function run_once({ prepare = () => [], act }, successes, failures) {
  torch.manual_seed(0);
  const things = torch.scope(prepare);
  const outcome = {};
  let result;
  fail_allocations(successes, failures);
  try {
    result = await act(...things);
  } catch (error) {
    outcome.error = String(error); // Its stack would keep a module alive.
  }
  outcome.failed_allocations = fail_allocations(0, 0);
  if ('error' in outcome) {
    outcome.after_error = digest_in_scope(things);
    result = await act(...things);
  }

  outcome.result = digest_in_scope(result);
  outcome.things = digest_in_scope(things);
  dispose_all([result, things]);
  torch.memory(); // This frees what a scope has left for later.
  return outcome;
}

/** How much more than `usual` is allocated. A module whose construction failed is left to its finalizer. */
async function leaked_beyond(usual) {
  for (let round = 0; round < 5 && allocated_bytes() > usual; round += 1) {
    await new Promise((resolve) => setTimeout(resolve));
    globalThis.gc();
    await new Promise((resolve) => setTimeout(resolve));
  }
  return Math.max(allocated_bytes() - usual, 0);
}

// The pool asks twice before it gives up, so two failures are one request, and the error's own text can be made.
const SHORTAGES = { 'one request': 2, 'every request from one on': 2 ** 31 - 1 };

function test_each_allocation(name, scenario) {
  test.each(Object.entries(SHORTAGES))(`${name} survives the failure of %s`, async (_, failures) => {
    torch.manual_seed(0);
    const prepared = torch.scope(scenario.prepare ?? (() => []));
    const untouched = digest_in_scope(prepared);
    dispose_all(prepared);
    const expected = await run_once(scenario, 0, 0);
    let usual_bytes = allocated_bytes();

    let errors = 0;
    for (let successes = 0; ; successes += 1) {
      const { error, after_error, result, things, failed_allocations } = await run_once(scenario, successes, failures);
      if (failed_allocations === 0) break;
      const where = `at allocation ${successes}`;
      if (after_error !== undefined) {
        errors += 1;
        expect(error, where).toMatch(/^RangeError: .*out of memory/);
        expect(after_error, where).toBe(untouched);
      }
      expect([result, things], where).toEqual([expected.result, expected.things]);
      if ((await leaked_beyond(usual_bytes)) === 0) continue;

      // The tables of handles keep their largest size, but only a leak grows again.
      usual_bytes = allocated_bytes();
      await run_once(scenario, successes, failures);
      expect(await leaked_beyond(usual_bytes), `bytes leaked ${where}`).toBe(0);
    }
    expect(errors).toBeGreaterThan(0);
  });
}

class Eager extends nn.Module {
  embedding = new nn.Embedding(9, 6);
  norm = new nn.LayerNorm(6);
  head = new nn.Linear(6, 3);

  forward(ids) {
    const hidden = this.norm.forward(this.embedding.forward(ids));
    const joined = torch.cat([hidden, nn.functional.gelu(hidden).flip(0)]);
    return this.head.forward(joined).softmax(-1).topk(2);
  }
}

const convolutional = () =>
  new nn.Sequential(
    new nn.Conv2d(3, 16, 3, { padding: 1, padding_mode: 'reflect' }),
    new nn.BatchNorm2d(16),
    new nn.Conv2d(16, 16, 3, { padding: 1 }),
    new nn.Conv2d(16, 16, 3, { groups: 16 }),
    new nn.MaxPool2d(2),
    new nn.ConvTranspose2d(16, 2, 2, { stride: 2 }),
    new nn.Upsample({ scale_factor: 2, mode: 'bilinear' }),
    new nn.Flatten(),
  );

const calling_javascript = () => new nn.TransformerEncoderLayer(8, 2, 8, { activation: (x) => x.relu().mul(2) });

function quantized() {
  const model = new nn.Sequential(new nn.Embedding(9, 64), new nn.Linear(64, 64), new nn.GRU(64, 32));
  return torch.quantize_dynamic(model);
}

const ids = () => torch.tensor([[4n, 8n, 1n]]);
const program = (name) => torch.export.load_sync(read(`programs/exported/${name}.pt2`));
const PROGRAM_CALLS = torch.load_sync(read('programs/exported/calls.pt'));
const exported = (name) => () => [program(name), ...PROGRAM_CALLS[name].calls[0].args.map((input) => input.clone())];

// Each model is new, so that its weights are drawn and packed in the call that fails.
const FORWARDS = {
  'an eager model': () => [new Eager(), ids()],
  'an LSTM': () => [new nn.LSTM(3, 5, { num_layers: 2, bidirectional: true, proj_size: 2 }), torch.randn(4, 2, 3)],
  'a GRU on a packed sequence': () => [
    new nn.GRU(3, 4),
    nn.utils.rnn.pack_sequence([torch.randn(2, 3), torch.randn(3, 3)], false),
  ],
  convolutions: () => [convolutional(), torch.randn(1, 3, 8, 8)],
  attention: () => [new nn.TransformerDecoderLayer(8, 2, 8), torch.randn(5, 1, 8), torch.randn(3, 1, 8)],
  'a layer that calls JavaScript': () => [calling_javascript(), torch.randn(3, 1, 8)],
  'a quantized model': () => [quantized(), ids()],
  'an exported network': exported('small_network'),
  'an exported branch': exported('branches'),
};

describe('forward', () => {
  const act = (model, ...inputs) => torch.scope(() => model.forward(...inputs));
  for (const [name, prepare] of Object.entries(FORWARDS)) test_each_allocation(name, { prepare, act });

  test_each_allocation('a program that must be optimised again', {
    prepare() {
      const [model, ...inputs] = exported('tempt_batch_norm')();
      for (const parameter of model.parameters()) parameter.mul_(2);
      return [model, ...inputs];
    },
    act,
  });
  test_each_allocation('a short-time Fourier transform', {
    prepare: () => [torch.randn(64)],
    act: (signal) => torch.scope(() => torch.istft(torch.stft(signal, 12, { return_complex: true }), 12)),
  });
});

describe('loading', () => {
  const CHECKPOINTS = ['views.pt', 'legacy.pth', 'tied.safetensors', 'compressed.npz'];
  for (const name of CHECKPOINTS) {
    const bytes = read(`loading/checkpoints/${name}`);
    test_each_allocation(name, { act: () => torch.load_sync(bytes) });
  }
  test_each_allocation('a .pt2 file', { act: () => program('tied') });

  const saved = new Eager().save();
  function used_model() {
    const model = new Eager();
    model.forward(ids());
    return model;
  }
  test_each_allocation('weights into a new model', { prepare: () => [new Eager()], act: (model) => model.load(saved) });
  test_each_allocation('weights over old ones', { prepare: () => [used_model()], act: (model) => model.load(saved) });
  test_each_allocation('a state dict', {
    prepare: () => [used_model(), torch.load_sync(saved)],
    act: (model, state) => model.load_state_dict(state),
  });
  const saved_as_int8 = quantized().save();
  test_each_allocation('int8 weights', { prepare: () => [quantized()], act: (model) => model.load(saved_as_int8) });
  test_each_allocation('a state dict with keys to report', {
    prepare: () => [used_model(), { ...torch.load_sync(saved), ['unexpected'.repeat(1000)]: torch.ones(1) }],
    act: (model, state) => model.load_state_dict(state, false),
  });

  /** Its weights are parts of one storage, and not row-major. */
  function sharing_storage() {
    const model = new nn.Sequential(new nn.Linear(64, 64), new nn.Linear(64, 64));
    for (const [at, part] of torch.randn(64, 128).chunk(2, 1).entries())
      model.at(at).weight = new nn.Parameter(part.t());
    return model;
  }
  const [as_floats, as_int8] = [sharing_storage().save(), torch.quantize_dynamic(sharing_storage()).save()];
  test_each_allocation('weights into views', {
    prepare: () => [sharing_storage()],
    act: (model) => model.load(as_floats),
  });
  test_each_allocation('int8 weights into views', {
    prepare: () => [sharing_storage().append(torch.quantize_dynamic(new nn.Linear(64, 64)))],
    act: (model) => model.load(as_int8, { strict: false }),
  });
  test_each_allocation('quantizing views', {
    prepare: () => [sharing_storage()],
    act: (model) => void torch.quantize_dynamic(model),
  });
  test_each_allocation('saving', { prepare: () => [new Eager()], act: (model) => model.save() });
});
