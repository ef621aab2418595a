/** PyTorch's answer, to the project's tolerance. */
export const is_close = (actual, expected, absolute = 2e-5, relative = 1e-4) =>
  Number.isFinite(expected)
    ? Math.abs(actual - expected) <= absolute + relative * Math.abs(expected)
    : Object.is(actual, expected);
