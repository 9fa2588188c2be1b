// Files in a module's file system. They lie outside its memory, which is limited to 4 GiB.

import { ShoalError } from "../error.ts";
import type { Contents } from "../platform/platform.ts";
import type { FileSystem } from "./emscripten.ts";

/** In WASI's numbering, which Emscripten uses. */
const ioError = 29;

export async function digest(algorithm: string, bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  if (!crypto.subtle) throw new ShoalError("unsupported", "hashes need a page served by HTTPS");
  return new Uint8Array(await crypto.subtle.digest(algorithm, bytes)).toHex();
}

export class Files {
  readonly #fs: FileSystem;

  constructor(fs: FileSystem) {
    this.#fs = fs;
  }

  /** Takes the bytes over. */
  write(path: string, bytes: Uint8Array): void {
    this.#makeRoom(path);
    this.#fs.writeFile(path, bytes, { canOwn: true });
  }

  /** A file that is read from where it is, so that a model is never in memory twice. */
  mount(path: string, contents: Contents): void {
    this.#makeRoom(path);
    const node = this.#fs.create(path);
    const fail = () => {
      throw new this.#fs.ErrnoError(ioError);
    };
    const read = (_: unknown, heap: Int8Array, offset: number, length: number, at: number) => {
      const count = Math.max(0, Math.min(length, contents.size - at));
      try {
        contents.read(at, new Uint8Array(heap.buffer, heap.byteOffset + offset, count));
      } catch {
        fail();
      }
      return count;
    };
    node.usedBytes = contents.size;
    node.stream_ops = { ...node.stream_ops, read, write: fail };
  }

  /** Whether its bytes are in memory, unlike a mounted file's. */
  isWritten(path: string): boolean {
    return this.#fs.analyzePath(path).object.contents !== null;
  }

  /** Those of a written file are not a copy. */
  read(path: string): Uint8Array<ArrayBuffer> {
    const { contents, usedBytes } = this.#fs.analyzePath(path).object;
    if (!contents) return this.#fs.readFile(path);
    return new Uint8Array(contents.buffer, contents.byteOffset, usedBytes);
  }

  /** The paths of all the files under `path`. */
  list(path: string): string[] {
    const { exists, object } = this.#fs.analyzePath(path);
    if (!exists) return [];
    if (!this.#fs.isDir(object.mode)) return [path];
    return this.#children(path).flatMap((child) => this.list(child));
  }

  remove(path: string): void {
    const { exists, object } = this.#fs.analyzePath(path);
    if (!exists) return;
    if (this.#fs.isDir(object.mode)) {
      for (const child of this.#children(path)) this.remove(child);
      this.#fs.rmdir(path);
    } else {
      this.#fs.unlink(path);
    }
  }

  #children(folder: string): string[] {
    const names = this.#fs.readdir(folder).filter((name) => name !== "." && name !== "..");
    return names.map((name) => `${folder}/${name}`);
  }

  #makeRoom(path: string): void {
    this.remove(path);
    this.#fs.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  }
}
