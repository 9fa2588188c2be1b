import { ShoalError } from "./error.ts";

/** "auto" is a hardware GPU, else the CPU. "gpu" accepts a software adapter too. */
export type Device = "auto" | "gpu" | "cpu";

export interface Settings {
  device: Device;
  /** The most that the CPU uses. A page that is not cross-origin isolated has one. */
  threads: number;
  /** In place of https://huggingface.co. */
  hubEndpoint?: string;
  /** For a gated repository. */
  hubToken?: string;
  /** Whether models are kept between visits. */
  cache: boolean;
  /** Gets what a user should know, as when a GPU fails its self-check. */
  onNotice: (message: string) => void;
}

export const settings: Settings = {
  device: "auto",
  threads: Math.min(navigator.hardwareConcurrency, 8),
  cache: true,
  onNotice: (message) => console.warn(`shoal: ${message}`),
};

export function checkThreads(threads: number): number {
  if (Number.isInteger(threads) && threads >= 1 && threads <= 64) return threads;
  throw new ShoalError("invalid", `threads must be from 1 to 64, not ${threads}`);
}

/** Threads, the hub and the cache are fixed as a worker starts, so set them first. */
export function configure(changes: Partial<Settings>): void {
  if (changes.threads !== undefined) checkThreads(changes.threads);
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  Object.assign(settings, Object.fromEntries(given));
}
