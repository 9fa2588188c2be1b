// The little that is used of an Emscripten module.

import { platform } from "#worker-platform";
import { ShoalError } from "../error.ts";
import type { ModuleFiles } from "../protocol.ts";

export interface FileNode {
  mode: number;
  usedBytes: number;
  /** Null for an empty file, and for one that is read in place. */
  contents: ArrayBufferView<ArrayBuffer> | null;
  stream_ops: object;
}

export interface FileSystem {
  ErrnoError: new (errno: number) => Error;
  analyzePath(path: string): { exists: boolean; object: FileNode };
  create(path: string): FileNode;
  isDir(mode: number): boolean;
  mkdirTree(path: string): void;
  readdir(path: string): string[];
  readFile(path: string): Uint8Array<ArrayBuffer>;
  rmdir(path: string): void;
  unlink(path: string): void;
  writeFile(path: string, bytes: Uint8Array, options: { canOwn: boolean }): void;
}

export interface Module {
  FS: FileSystem;
  ENV: Record<string, string>;
  wasmMemory: WebAssembly.Memory;
}

/** `options` become the module's properties. */
export async function instantiate<Exports>(
  { script, wasm }: ModuleFiles,
  options: object,
): Promise<Module & Exports> {
  const [{ default: create }, response] = await Promise.all([import(script), platform.fetch(wasm)]);
  if (!response.ok) throw new ShoalError("unavailable", `${wasm} answers ${response.status}`);
  const wasmBinary = await response.arrayBuffer();
  // A bundler renames both files.
  const mainScriptUrlOrBlob = platform.workerName(script);
  return create({ ...options, wasmBinary, locateFile: () => wasm, mainScriptUrlOrBlob });
}
