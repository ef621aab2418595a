import { from_bytes } from './from_bytes.js';

addEventListener('message', ({ data, source }) => source.postMessage(from_bytes(data)));
