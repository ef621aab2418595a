import * as torch from 'torchlet';
import { inject } from 'vitest';

await torch.init({ simd: inject('simd') });
