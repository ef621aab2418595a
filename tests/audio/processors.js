// The worklet of worklet.once.test.js, served as it is: a worklet has no import map, so it imports by path.
import { register_processor } from '/dist/audio/index.js';
import * as torch from '/dist/index.js';

import { Denoiser } from './denoiser.js';

register_processor('denoiser', ({ files, options, post }) => {
  const model = new Denoiser();
  model.load_state_dict(torch.load_sync(files.weights));
  let hops = 0;
  return {
    hop_length: 256,
    sample_rate: 16_000,
    process(input) {
      if (++hops % options.hops_between_reports === 0) post(torch.memory());
      return model.forward(input);
    },
  };
});

register_processor('echo', ({ options }) => ({ ...options, process: (input) => input }));

register_processor('counter', ({ post }) => ({
  hop_length: 32,
  total: torch.zeros(1, 32),
  step: 1,
  on_message({ step }) {
    this.step = step;
    post({ step, nested: [{ tensor: torch.tensor([step, 2]) }] });
  },
  process() {
    this.total = this.total.add(this.step);
    return this.total;
  },
}));

register_processor('listener', ({ post }) => ({ hop_length: 128, process: (input) => post(input.sum().item()) }));

register_processor('mirror', ({ options, post }) => {
  post(options);
  return { hop_length: 128, process() {}, on_message: post };
});

const FAULTS = {
  op: (input) => input.view(7),
  shape: (input) => input.squeeze(0),
  promise: async (input) => input,
  uncloneable() {
    throw { toString: () => 'an object with a method' };
  },
};

register_processor('faulty', ({ files, options }) => {
  if (files.weights) torch.load_sync(files.weights);
  return options.fault ? { hop_length: 128, process: FAULTS[options.fault] } : { hop_length: 0.5 };
});
