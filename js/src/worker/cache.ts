// Keeps models between visits. The hub's code in C++ works on a folder of the module's file
// system, as it would on a disk, and this mirrors that folder in the browser's storage.

import { platform } from "#worker-platform";
import { messageOf, ShoalError } from "../error.ts";
import type { Progress } from "../models.ts";
import type { Contents, Store } from "../platform/platform.ts";
import type { RemoteFile } from "../protocol.ts";
import { digest, type Files } from "./files.ts";
import { download } from "./http.ts";

export const hubFolder = "/hub";

const remedy = "configure({cache: false}) does without it";

export class Cache {
  readonly #files: Files;
  readonly #isOn: boolean;
  /** While a call may download from the hub. */
  #store: Store | undefined;
  /** The names that are mounted. */
  readonly #mirrored = new Set<string>();

  constructor(files: Files, isOn: boolean) {
    this.#files = files;
    this.#isOn = isOn;
  }

  /** Runs `work` with the hub's folder as it is stored. */
  async withHub<T>(model: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const store = await this.#open();
    if (!store) return work();
    return store.locked(model, signal, async () => {
      const prefix = encodeURIComponent(`${hubFolder}/`);
      const stored = new Set((await store.names()).filter((name) => name.startsWith(prefix)));
      for (const name of this.#mirrored.difference(stored)) {
        this.#files.remove(decodeURIComponent(name));
        this.#mirrored.delete(name);
      }
      for (const name of stored.difference(this.#mirrored)) await this.#mount(store, name);
      this.#store = store;
      return work().finally(() => {
        this.#store = undefined;
      });
    });
  }

  /** Moves the files that have arrived whole from memory to storage. */
  async persist(): Promise<void> {
    const store = this.#store;
    if (!store) return;
    const arrived = this.#files
      .list(hubFolder)
      .filter((path) => this.#files.isWritten(path) && !path.includes("/.shoal/unfinished/"));
    // A manifest says that its model is whole, so it goes last.
    const isManifest = (path: string) => Number(path.includes("/.shoal/"));
    for (const path of arrived.sort((a, b) => isManifest(a) - isManifest(b))) {
      const name = encodeURIComponent(path);
      await write(store, name, this.#files.read(path));
      await this.#mount(store, name);
    }
  }

  async fetch(
    { url, sha256 }: RemoteFile,
    signal: AbortSignal,
    report: (now: Progress) => void,
  ): Promise<Contents> {
    const verified = async () => {
      const blob = await download(url, signal, report);
      if (sha256 && (await digest("SHA-256", await blob.bytes())) !== sha256) {
        throw new ShoalError("unavailable", `${url} arrived damaged: it has another SHA-256`);
      }
      return blob;
    };
    const store = sha256 && (await this.#open());
    if (!store) return platform.contentsOf(await verified());
    return store.locked(sha256, signal, async () => {
      // A tab that closes amid a write leaves an empty file.
      const isStored =
        (await store.names()).includes(sha256) && (await store.open(sha256)).size > 0;
      if (!isStored) await write(store, sha256, await (await verified()).bytes());
      return store.open(sha256);
    });
  }

  async #open(): Promise<Store | undefined> {
    try {
      return this.#isOn ? await platform.openStore() : undefined;
    } catch (error) {
      const cause = messageOf(error);
      throw new ShoalError("unsupported", `cannot open the cache of models (${cause}): ${remedy}`);
    }
  }

  async #mount(store: Store, name: string): Promise<void> {
    this.#files.mount(decodeURIComponent(name), await store.open(name));
    this.#mirrored.add(name);
  }
}

async function write(store: Store, name: string, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
  try {
    await store.write(name, bytes);
  } catch (error) {
    const { name: kind, code } = error as { name?: string; code?: unknown };
    if (kind !== "QuotaExceededError" && code !== "ENOSPC") {
      throw new ShoalError("failed", `cannot write to the cache (${messageOf(error)}): ${remedy}`);
    }
    const megabytes = Math.ceil(bytes.length / 1e6);
    throw new ShoalError(
      "cache-full",
      `the cache has no room for a file of ${megabytes} MB: clearCache() empties it, and ${remedy}`,
    );
  }
}
