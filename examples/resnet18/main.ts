import * as torch from 'torchlet';

import { read_arguments } from '../command_line.ts';
import { ResNet18 } from './model.ts';

const SIZE = 224;
const MEAN = [0.485, 0.456, 0.406];
const DEVIATION = [0.229, 0.224, 0.225];

const [weights, photo] = read_arguments('resnet18 model.safetensors PHOTO.npy');
await torch.init();
const model = new ResNet18();
await model.load(weights);

// The photo is [height, width, 3] bytes, as `numpy.save(path, PIL.Image.open(...))` writes it.
const pixels = ((await torch.load(photo)) as torch.Tensor).float().div(255);
const normalised = pixels.sub(torch.tensor(MEAN)).div(torch.tensor(DEVIATION)).permute(2, 0, 1).unsqueeze(0);
const image = torch.nn.functional.interpolate(normalised, { size: [SIZE, SIZE], mode: 'bilinear', antialias: true });

const [chances, classes] = model.forward(image).softmax(-1).topk(5);
const percentages = chances.mul(100).data();
classes.data().forEach((index, at) => console.log(`class ${index}: ${Number(percentages[at]).toFixed(1)}%`));
