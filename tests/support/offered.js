// What the built package offers, by the names that cases use: `torch.add`, `Tensor.add_`, `nn.Linear`...
import * as torch from 'torchlet';

const { nn } = torch;

const functions_in = (place, owner = {}) =>
  Object.keys(owner)
    .filter((name) => typeof owner[name] === 'function' && /^[a-z]/.test(name))
    .map((name) => `${place}.${name}`);

export const OFFERED = new Set([
  ...functions_in('torch', torch),
  ...['fft', 'linalg', 'special'].flatMap((place) => functions_in(place, torch[place])),
  ...functions_in('nn.functional', nn.functional),
  ...functions_in('nn.init', nn.init),
  ...functions_in('nn.utils.rnn', nn.utils.rnn),
  ...Object.getOwnPropertyNames(torch.Tensor.prototype)
    .filter((name) => name !== 'constructor')
    .map((name) => `Tensor.${name}`),
  ...Object.keys(nn)
    .filter((name) => nn[name].prototype instanceof nn.Module && !/Base$|^Layer$/.test(name))
    .map((name) => `nn.${name}`),
]);
