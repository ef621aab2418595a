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
    call: /complex64/,
    message: /complex/,
    except: /fft|^(add|sub|mul|div|abs|angle|conj|real|imag|view_as_.*|to|clone|view|reshape|permute|cat|stack)$/,
    reason: '`complex64` is for spectra: FFTs, views, copies and basic arithmetic. Most other maths refuses it.',
  },
];
