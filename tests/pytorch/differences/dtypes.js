const WITHOUT_COMPLEX = `
  acos acosh arccos arcsin arctan asin asinh atan atanh cos cosh cumprod cumsum exp2 expit expm1 lerp log log10 log1p
  log2 logaddexp logspace logsumexp normal pow prod rand_like randn randn_like rms_norm rsqrt sigmoid silu sin sinh
  softsign sqrt tan tanh tanhshrink uniform`;

export default [
  {
    kind: 'refused',
    call: /\bint8/,
    message: /\bint8/,
    except: /^(to|clone|contiguous|copy|float|long|int|byte|char|bool|view|reshape|permute|transpose|cat|stack)$/,
    reason: '`int8` is for storing, copying and converting. Ops that compute refuse it.',
  },
  {
    kind: 'refused',
    names: WITHOUT_COMPLEX.trim().split(/\s+/),
    call: /complex64/,
    message: /complex64/,
    reason:
      'These refuse `complex64`, which is for spectra: FFTs, views, copies, arithmetic, sums and matrix products.',
  },
];
