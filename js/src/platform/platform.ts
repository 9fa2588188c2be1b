// What differs between a browser and Node. The package is built once for each.

import type { FromWorker, ToWorker } from "../protocol.ts";

export interface WorkerHandle {
  post(message: ToWorker, transfer?: ArrayBuffer[]): void;
  /** Whether it keeps Node from exiting. */
  setBusy(busy: boolean): void;
  terminate(): void;
}

export interface Platform {
  startWorker(receive: (message: FromWorker) => void, fail: (cause: string) => void): WorkerHandle;
  hasThreads(): boolean;
  /** Relative to the page, or to Node's working folder. */
  resolve(url: string | URL): string;
  clearCache(): Promise<void>;
}

/** A file that can be read in place, without waiting. */
export interface Contents {
  size: number;
  read(position: number, into: Uint8Array): void;
}

/** Files that outlast the page. A write appears whole or not at all. */
export interface Store {
  names(): Promise<string[]>;
  open(name: string): Promise<Contents>;
  write(name: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  remove(name: string): Promise<void>;
  /** Keeps other tabs from the same work meanwhile. */
  locked<T>(name: string, signal: AbortSignal, work: () => Promise<T>): Promise<T>;
}

export interface WorkerPlatform {
  listen(receive: (message: ToWorker) => void): void;
  post(message: FromWorker, transfer?: ArrayBuffer[]): void;
  /** Lets waiting messages in. */
  nextTask(): Promise<void>;
  /** Throws, with the reason, if there is no WebGPU. */
  gpu(): Promise<GPU>;
  /** A script's URL as `new Worker` takes it. */
  workerName(url: string): string;
  fetch(url: string, options?: RequestInit): Promise<Response>;
  contentsOf(blob: Blob): Promise<Contents>;
  openStore(): Promise<Store>;
}

export const cacheName = "shoal-models";
