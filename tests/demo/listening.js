// Reads what the Denoise part plays and draws.
import wavefile from 'wavefile';

const SAMPLE_RATE = 48_000;

/** A second of a WAV file, with each frequency at its amplitude. */
export function tones(amplitudes) {
  const sample = (at) =>
    Object.entries(amplitudes).reduce(
      (sum, [hertz, amplitude]) => sum + amplitude * Math.sin((2 * Math.PI * hertz * at) / SAMPLE_RATE),
      0,
    );
  const wav = new wavefile.WaveFile();
  wav.fromScratch(
    1,
    SAMPLE_RATE,
    '16',
    Int16Array.from({ length: SAMPLE_RATE }, (_, at) => 32767 * sample(at)),
  );
  return wav.toBuffer();
}

/** Taps whatever the page connects to its speakers, and keeps its microphones. Call it before the page loads. */
export const tap_audio = (page) =>
  page.addInitScript(() => {
    const { connect } = AudioNode.prototype;
    AudioNode.prototype.connect = function (target) {
      if (target instanceof AudioDestinationNode) {
        window.speakers = connect.call(this, new AnalyserNode(this.context, { smoothingTimeConstant: 0 }));
      }
      return connect.call(this, target);
    };
    const { getUserMedia } = MediaDevices.prototype;
    MediaDevices.prototype.getUserMedia = async function (constraints) {
      return (window.microphone = await getUserMedia.call(this, constraints));
    };
  });

/** Which of the frequencies the speakers are playing now. */
export const heard = (page, frequencies) =>
  page.evaluate((frequencies) => {
    const { speakers } = window;
    if (!speakers) return undefined;
    const decibels = new Float32Array(speakers.frequencyBinCount);
    speakers.getFloatFrequencyData(decibels);
    return frequencies.filter(
      (hertz) => decibels[Math.round((hertz * speakers.fftSize) / speakers.context.sampleRate)] > -65,
    );
  }, frequencies);

/** A spectrogram's brightness from 0 to 1, as the columns that are drawn, oldest first, each from 0 to 8 kHz. */
export const spectrogram = (page, name) =>
  page.locator(`.track.${name} canvas`).evaluate((canvas) => {
    const { data, width, height } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const pixel = (x, bin) => data.subarray(4 * ((height - 1 - bin) * width + x)).subarray(0, 4);
    const drawn = Array.from({ length: width }, (_, x) => x).filter((x) => pixel(x, 0)[3] > 0);
    return drawn.map((x) => Array.from({ length: height }, (_, bin) => pixel(x, bin)[0] / 255));
  });

/** The speech track's chances, oldest first. */
export async function speech_track(page) {
  const path = await page.getAttribute('.speech .area', 'd');
  return [...path.matchAll(/L\S+ ([\d.]+)/g)].map(([, y]) => 1 - y);
}
