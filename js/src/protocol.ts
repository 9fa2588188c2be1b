// The messages between a page and a worker.

import type { ErrorKind } from "./error.ts";
import type { Device } from "./settings.ts";

/** The URLs of an Emscripten module's two files. */
export interface ModuleFiles {
  script: string;
  wasm: string;
}

export interface EspeakFiles extends ModuleFiles {
  /** By names such as "en_dict". */
  dictionaries: Record<string, string>;
}

export interface Start {
  type: "start";
  module: ModuleFiles;
  espeak?: EspeakFiles;
  threads: number;
  cache: boolean;
  environment: Record<string, string>;
}

export interface RemoteFile {
  url: string;
  sha256?: string;
}

export type SentFile = RemoteFile | Blob | Uint8Array;

export interface Call {
  type: "call";
  serial: number;
  name: string;
  request: Record<string, unknown>;
  device: Device;
  /** To put in the module's file system first, by path. */
  files?: Record<string, SentFile>;
  /** A model of the hub that the call may download. */
  hubModel?: string;
}

/** An abandoned call's answer is not wanted, so it need not even begin. */
export type ToWorker = Start | Call | { type: "stop"; serial: number; isAbandoned: boolean };

export type FromWorker =
  | { type: "notice"; message: string }
  | { type: "event"; serial: number; event: unknown }
  | { type: "result"; serial: number; value: unknown }
  | { type: "error"; serial: number; kind: ErrorKind; message: string }
  /** The module cannot go on. */
  | { type: "crash"; kind: ErrorKind; message: string };

/** An object's files lie here, and go when it is released. */
export function folderOf(id: number): string {
  return `/files/${id}`;
}
