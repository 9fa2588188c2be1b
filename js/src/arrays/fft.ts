// Fourier transforms of any length, with NumPy's conventions, and PyTorch's for short-time ones.

import { type NDArray, record } from "./array.ts";

export interface Options {
  /** The transform's length: the input is cut or padded with zeros to fit. */
  n?: number;
  axis?: number;
  norm?: "backward" | "ortho" | "forward";
}

export interface StftOptions {
  /** The length of a frame; by default, the window's. */
  n?: number;
  /** By default, n / 4. */
  hop?: number;
  center?: boolean;
}

const alongOne =
  (name: string) =>
  (x: NDArray, { n, axis = -1, norm = "backward" }: Options = {}) =>
    record(name, [x, n, axis, norm]);

const alongSeveral =
  (name: string) =>
  (x: NDArray, { axes, norm = "backward" }: { axes?: number[]; norm?: Options["norm"] } = {}) =>
    record(name, [x, [], axes, norm]);

export const fft = alongOne("fft");
export const ifft = alongOne("ifft");
export const rfft = alongOne("rfft");
export const irfft = alongOne("irfft");
export const fftn = alongSeveral("fftn");
export const ifftn = alongSeveral("ifftn");

/** Periodic, for spectra. */
export const hann = (n: number) => record("hann", [n]);

/** From [..., samples] to [..., frequencies, frames]. */
export const stft = (x: NDArray, window: NDArray, options: StftOptions = {}) =>
  record("stft", [x, window, { ...options }]);

export const istft = (
  x: NDArray,
  window: NDArray,
  options: StftOptions & { length?: number } = {},
) => record("istft", [x, window, { ...options }, options.length]);
