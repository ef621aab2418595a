// GTCRN (https://github.com/Xiaobin-Rong/gtcrn, MIT licence), which removes noise from 16 kHz speech.
// Activations are [batch, channels, frames, frequency]. Blocks remember the frames before, so a clip may come in
// pieces of any length.
import * as torch from 'torchlet';
import { nn, type Tensor } from 'torchlet';

const CHANNELS = 16;
const HALF = CHANNELS / 2;
const BANDS = 33;
/** The bins below this pass through; the 192 above become 64 bands. */
const LOW_BINS = 65;

type Convolution = nn.Conv2d | nn.ConvTranspose2d;
type ConvolutionClass = new (inputs: number, outputs: number, size: number | number[], named: object) => Convolution;

const convolution_class = (is_transposed: boolean): ConvolutionClass =>
  is_transposed ? nn.ConvTranspose2d : nn.Conv2d;

/** Gives each channel its two neighbours in frequency. */
function with_neighbours(x: Tensor): Tensor {
  const [batch, channels, frames, bins] = x.shape;
  return nn.functional.unfold(x, [1, 3], 1, [0, 1]).view(batch, 3 * channels, frames, bins);
}

class Bands extends nn.Module {
  erb_fc = new nn.Linear(192, 64, { bias: false });
  ierb_fc = new nn.Linear(64, 192, { bias: false });

  override forward(x: Tensor, direction: 'merge' | 'split'): Tensor {
    const [low, high] = x.split([LOW_BINS, x.size(-1) - LOW_BINS], -1);
    return torch.cat([low, (direction === 'merge' ? this.erb_fc : this.ierb_fc).forward(high)], -1);
  }
}

/** Halves the frequency axis, or transposed, doubles it. */
function frequency_block(
  inputs: number,
  outputs: number,
  groups: number,
  is_transposed: boolean,
  act: nn.Module,
): nn.Sequential {
  const Convolution = convolution_class(is_transposed);
  const conv = new Convolution(inputs, outputs, [1, 5], { stride: [1, 2], padding: [0, 2], groups });
  return new nn.Sequential(['conv', conv], ['bn', new nn.BatchNorm2d(outputs)], ['act', act]);
}

/** Scales each channel and frame by a gain made from the energy so far. */
class TemporalGain extends nn.Module {
  att_gru = new nn.GRU(HALF, CHANNELS, { batch_first: true });
  att_fc = new nn.Linear(CHANNELS, HALF);
  state: Tensor | null = null;

  override forward(x: Tensor): Tensor {
    const [hidden, state] = this.att_gru.forward(x.square().mean(-1).transpose(1, 2), this.state);
    this.state = state;
    return x.mul(this.att_fc.forward(hidden).sigmoid().transpose(1, 2).unsqueeze(-1));
  }
}

class TemporalBlock extends nn.Module {
  point_conv1: Convolution;
  point_bn1 = new nn.BatchNorm2d(CHANNELS);
  point_act = new nn.PReLU();
  depth_conv: Convolution;
  depth_bn = new nn.BatchNorm2d(CHANNELS);
  depth_act = new nn.PReLU();
  point_conv2: Convolution;
  point_bn2 = new nn.BatchNorm2d(HALF);
  tra = new TemporalGain();
  /** The frames that `depth_conv` reaches back to. */
  history: Tensor | null = null;
  reach: number;

  constructor(dilation: number, is_transposed: boolean) {
    super();
    this.reach = 2 * dilation;
    const Convolution = convolution_class(is_transposed);
    const padding = [is_transposed ? this.reach : 0, 1];
    this.point_conv1 = new Convolution(3 * HALF, CHANNELS, 1, {});
    this.depth_conv = new Convolution(CHANNELS, CHANNELS, 3, { padding, dilation: [dilation, 1], groups: CHANNELS });
    this.point_conv2 = new Convolution(CHANNELS, HALF, 1, {});
  }

  override forward(x: Tensor): Tensor {
    const [active, passed] = x.chunk(2, 1);
    let y = this.point_act.forward(this.point_bn1.forward(this.point_conv1.forward(with_neighbours(active))));
    y = this.history ? torch.cat([this.history, y], 2) : nn.functional.pad(y, [0, 0, this.reach, 0]);
    const latest = y.narrow(2, -this.reach, this.reach);
    this.history = this.history?.copy_(latest) ?? latest.clone();
    y = this.depth_act.forward(this.depth_bn.forward(this.depth_conv.forward(y)));
    y = this.tra.forward(this.point_bn2.forward(this.point_conv2.forward(y)));
    return torch.stack([y, passed], 2).flatten(1, 2);
  }
}

/** A GRU for each half of the features. */
class GroupedRnn extends nn.Module {
  rnn1: nn.GRU;
  rnn2: nn.GRU;

  constructor(hidden_size: number, bidirectional: boolean) {
    super();
    this.rnn1 = new nn.GRU(HALF, hidden_size, { batch_first: true, bidirectional });
    this.rnn2 = new nn.GRU(HALF, hidden_size, { batch_first: true, bidirectional });
  }

  override forward(x: Tensor, state: Tensor[] = []): [output: Tensor, state: Tensor[]] {
    const [first, second] = x.chunk(2, -1);
    const [output1, state1] = this.rnn1.forward(first, state[0]);
    const [output2, state2] = this.rnn2.forward(second, state[1]);
    return [torch.cat([output1, output2], -1), [state1, state2]];
  }
}

/** Recurs along frequency within each frame, then along time within each band. */
class DualPathBlock extends nn.Module {
  intra_rnn = new GroupedRnn(HALF / 2, true);
  intra_fc = new nn.Linear(CHANNELS, CHANNELS);
  intra_ln = new nn.LayerNorm([BANDS, CHANNELS], { eps: 1e-8 });
  inter_rnn = new GroupedRnn(HALF, false);
  inter_fc = new nn.Linear(CHANNELS, CHANNELS);
  inter_ln = new nn.LayerNorm([BANDS, CHANNELS], { eps: 1e-8 });
  state: Tensor[] = [];

  override forward(input: Tensor): Tensor {
    const x = input.permute(0, 2, 3, 1);
    const [batch, frames] = x.shape;
    const [intra] = this.intra_rnn.forward(x.flatten(0, 1));
    const y = x.add(this.intra_ln.forward(this.intra_fc.forward(intra).view(batch, frames, BANDS, CHANNELS)));

    const [inter, state] = this.inter_rnn.forward(y.transpose(1, 2).flatten(0, 1), this.state);
    this.state = state;
    const by_frame = this.inter_fc.forward(inter).view(batch, BANDS, frames, CHANNELS).transpose(1, 2);
    return y.add(this.inter_ln.forward(by_frame)).permute(0, 3, 1, 2);
  }
}

class Encoder extends nn.Module {
  en_convs = new nn.ModuleList([
    frequency_block(9, CHANNELS, 1, false, new nn.PReLU()),
    frequency_block(CHANNELS, CHANNELS, 2, false, new nn.PReLU()),
    ...[1, 2, 5].map((dilation) => new TemporalBlock(dilation, false)),
  ]);

  /** Every block's output. */
  override forward(input: Tensor): Tensor[] {
    let x = input;
    return Array.from(this.en_convs, (block) => (x = block.forward(x)));
  }
}

class Decoder extends nn.Module {
  de_convs = new nn.ModuleList([
    ...[5, 2, 1].map((dilation) => new TemporalBlock(dilation, true)),
    frequency_block(CHANNELS, CHANNELS, 2, true, new nn.PReLU()),
    frequency_block(CHANNELS, 2, 1, true, new nn.Tanh()),
  ]);

  override forward(input: Tensor, skips: Tensor[]): Tensor {
    return [...this.de_convs].reduce((x, block, at) => block.forward(x.add(skips[skips.length - 1 - at])), input);
  }
}

export class Gtcrn extends nn.Module {
  erb = new Bands();
  encoder = new Encoder();
  dpgrnn1 = new DualPathBlock();
  dpgrnn2 = new DualPathBlock();
  decoder = new Decoder();

  /** Takes the next frames of a spectrogram, [batch, 257, frames, 2], and gives them without their noise. */
  override forward(spectrogram: Tensor): Tensor {
    const [real, imaginary] = spectrogram.transpose(1, 2).unbind(-1);
    const magnitude = real.square().addcmul(imaginary, imaginary).add(1e-12).sqrt();
    const features = this.erb.forward(torch.stack([magnitude, real, imaginary], 1), 'merge');
    const skips = this.encoder.forward(with_neighbours(features));
    const middle = this.dpgrnn2.forward(this.dpgrnn1.forward(skips[skips.length - 1]));
    const mask = this.erb.forward(this.decoder.forward(middle, skips), 'split').permute(0, 3, 2, 1);
    return torch.view_as_real(torch.view_as_complex(spectrogram).mul(torch.view_as_complex(mask.contiguous())));
  }
}
