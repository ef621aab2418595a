// The published models that the benchmark runs.

/**
 * The rows for the models in `tests/models/export.py`. `call` picks among a recipe's inputs, and `port` names a
 * TypeScript twin to time in place of the program. With `is_int8`, both sides are quantized.
 * @type {Record<string, {
 *   model: string, call?: number, form?: 'decomposed', port?: 'resnet18' | 'minilm', is_int8?: true, target?: number
 * }>}
 */
export const PUBLISHED_ROWS = {
  'ResNet-18': { model: 'resnet18', target: 3.3 },
  'ResNet-18, decomposed': { model: 'resnet18', form: 'decomposed', target: 3.3 },
  'ResNet-18, TypeScript port': { model: 'resnet18', port: 'resnet18', target: 2.64 },
  MobileNetV2: { model: 'mobilenet_v2', target: 2.2 },
  MobileNetV3: { model: 'mobilenet_v3_large', target: 2.2 },
  'ViT-B/32': { model: 'vit_b_32' },
  'MiniLM, 16 tokens': { model: 'all-MiniLM-L6-v2', call: 1, target: 1.6 },
  'MiniLM, 128 tokens': { model: 'all-MiniLM-L6-v2', call: 2, target: 1.6 },
  'MiniLM, 128 tokens, decomposed': { model: 'all-MiniLM-L6-v2', call: 2, form: 'decomposed', target: 1.6 },
  'MiniLM, 16 tokens, TypeScript port': { model: 'all-MiniLM-L6-v2', call: 1, port: 'minilm', target: 1.28 },
  'MiniLM, 128 tokens, TypeScript port': { model: 'all-MiniLM-L6-v2', call: 2, port: 'minilm', target: 1.28 },
  'MiniLM, 16 tokens, int8': { model: 'all-MiniLM-L6-v2', call: 1, is_int8: true, target: 2 },
  'MiniLM, 128 tokens, int8': { model: 'all-MiniLM-L6-v2', call: 2, is_int8: true, target: 2 },
  'DistilGPT2, 1 token': { model: 'distilgpt2', call: 2 },
  'DistilGPT2, 10 tokens': { model: 'distilgpt2' },
  'Whisper tiny encoder, 30 seconds': { model: 'whisper-tiny-encoder' },
  'Whisper tiny decoder, 4 tokens': { model: 'whisper-tiny-decoder' },
  'DINOv2 small': { model: 'dinov2-small' },
};

/** The streaming models whose authors publish one ONNX file: its name, and its inputs' keys in the reference file. */
export const STEPS = {
  'silero-vad': { onnx_file: 'silero_vad_openvino_16k.onnx', keys: ['mid.input', 'mid.state_in'] },
  gtcrn: {
    onnx_file: 'gtcrn_simple.onnx',
    keys: ['mid.mix', 'mid.conv_cache_in', 'mid.tra_cache_in', 'mid.inter_cache_in'],
  },
};
