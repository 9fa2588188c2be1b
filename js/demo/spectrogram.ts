import * as sh from "shoal";
import { describe, type Panel } from "./panel.ts";

const sampleRate = 16_000;
const testSeconds = 4;
const frame = 512;
const rangeDecibels = 60;

/** A rising tone, and one that wavers. */
function testSignal(): sh.NDArray {
  const seconds = sh.linspace(0, testSeconds, testSeconds * sampleRate);
  const tone = (cycles: sh.NDArray) => sh.sin(sh.multiply(cycles, 2 * Math.PI));
  const wavering = sh.add(sh.multiply(seconds, 4000), sh.multiply(tone(seconds), 250));
  return sh.add(tone(sh.multiply(sh.square(seconds), 900)), sh.multiply(tone(wavering), 0.3));
}

async function decode(file: File): Promise<Float32Array<ArrayBuffer>> {
  const context = new OfflineAudioContext({ length: 1, sampleRate });
  return (await context.decodeAudioData(await file.arrayBuffer())).getChannelData(0);
}

/** u8 [frequency, frame, RGBA], with the highest frequency first. */
function picture(samples: sh.NDArray, hop: number): sh.NDArray {
  const size = sh.add(sh.abs(sh.fft.stft(samples, sh.fft.hann(frame), { hop })), 1e-9);
  const decibels = sh.multiply(sh.log(sh.divide(size, sh.max(size))), 20 / Math.LN10);
  const level = sh.clip(sh.add(sh.divide(decibels, rangeDecibels), 1), 0, 1);
  const rows = sh.expandDims(sh.slice(level, 0, undefined, undefined, -1), 2);
  // Blue rises first and red last, which runs from navy through teal to white.
  const colours = sh.power(rows, sh.array([3, 1.1, 0.7, 0]));
  return sh.astype(
    sh.add(sh.multiply(colours, sh.array([247, 235, 220, 0])), sh.array([8, 20, 35, 255])),
    "u8",
  );
}

export function start(panel: Panel): void {
  const canvas = panel.find<HTMLCanvasElement>("canvas");
  panel.onSubmit(async (signal) => {
    const file = panel.field("sound").files?.[0];
    const sound = file && (await decode(file));
    const samples = sound ? sh.array(sound) : testSignal();
    const length = sound?.length ?? testSeconds * sampleRate;
    const widest = 1600;
    const { data, shape } = await picture(samples, Math.max(32, Math.ceil(length / widest))).read();
    signal.throwIfAborted();
    const [height, width] = shape as [number, number];
    Object.assign(canvas, { width, height });
    canvas
      .getContext("2d")
      ?.putImageData(new ImageData(new Uint8ClampedArray(data.buffer), width), 0, 0);
    const seconds = (length / sampleRate).toFixed(1);
    return `${seconds} s from 0 to 8 kHz, on ${describe(await sh.currentDevice())}.`;
  });
}
