/* global AudioWorkletProcessor, registerProcessor */
import { from_bytes } from './from_bytes.js';

registerProcessor(
  'bare',
  class extends AudioWorkletProcessor {
    constructor({ processorOptions }) {
      super();
      this.port.postMessage({ ...from_bytes(processorOptions), fetch: typeof fetch, TextDecoder: typeof TextDecoder });
    }
  },
);
