// ResNet-18, with the names that torchvision and timm give its weights.
import { nn, type Tensor } from 'torchlet';

const convolution = (inputs: number, outputs: number, size: number, stride: number): nn.Conv2d =>
  new nn.Conv2d(inputs, outputs, size, { stride, padding: (size - 1) / 2, bias: false });

class BasicBlock extends nn.Module {
  conv1: nn.Conv2d;
  bn1: nn.BatchNorm2d;
  conv2: nn.Conv2d;
  bn2: nn.BatchNorm2d;
  downsample: nn.Sequential | null;

  constructor(inputs: number, outputs: number, stride: number) {
    super();
    this.conv1 = convolution(inputs, outputs, 3, stride);
    this.bn1 = new nn.BatchNorm2d(outputs);
    this.conv2 = convolution(outputs, outputs, 3, 1);
    this.bn2 = new nn.BatchNorm2d(outputs);
    this.downsample =
      stride > 1 ? new nn.Sequential(convolution(inputs, outputs, 1, stride), new nn.BatchNorm2d(outputs)) : null;
  }

  override forward(x: Tensor): Tensor {
    const y = this.bn1.forward(this.conv1.forward(x)).relu();
    const shortcut: Tensor = this.downsample?.forward(x) ?? x;
    return this.bn2.forward(this.conv2.forward(y)).add(shortcut).relu();
  }
}

const stage = (inputs: number, outputs: number, stride: number): nn.Sequential =>
  new nn.Sequential(new BasicBlock(inputs, outputs, stride), new BasicBlock(outputs, outputs, 1));

export class ResNet18 extends nn.Module {
  conv1 = convolution(3, 64, 7, 2);
  bn1 = new nn.BatchNorm2d(64);
  maxpool = new nn.MaxPool2d(3, 2, 1);
  layer1 = stage(64, 64, 1);
  layer2 = stage(64, 128, 2);
  layer3 = stage(128, 256, 2);
  layer4 = stage(256, 512, 2);
  avgpool = new nn.AdaptiveAvgPool2d(1);
  fc = new nn.Linear(512, 1000);

  /** Takes normalised images, [batch, 3, height, width], and gives a score for each of ImageNet's classes. */
  override forward(images: Tensor): Tensor {
    let x = this.maxpool.forward(this.bn1.forward(this.conv1.forward(images)).relu());
    for (const layer of [this.layer1, this.layer2, this.layer3, this.layer4]) x = layer.forward(x);
    return this.fc.forward(this.avgpool.forward(x).flatten(1));
  }
}
