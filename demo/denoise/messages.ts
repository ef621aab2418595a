// What the page and the worklet tell each other.

/** From the page, at the start and at each change. */
export interface Settings {
  method: 'gtcrn' | 'hardshrink';
  lambda: number;
  hear: 'denoised' | 'original' | 'nothing';
}

/** From the worklet, at each hop. */
export interface Frame {
  /** The magnitude of each frequency. */
  before: Float32Array;
  after: Float32Array;
  /** The chance of speech, if there is a model for it. */
  speech?: number;
}
