import { randomUUID } from "node:crypto";
import { closeSync, openAsBlob, openSync, readSync } from "node:fs";
import { mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parentPort } from "node:worker_threads";
import { cacheFolder } from "./node_cache.ts";
import type { Contents, WorkerPlatform } from "./platform.ts";

async function contentsOfFile(path: string): Promise<Contents> {
  return {
    size: (await stat(path)).size,
    read(position, into) {
      const file = openSync(path, "r");
      try {
        if (readSync(file, into, { position }) < into.length) throw new Error("it was cut short");
      } finally {
        closeSync(file);
      }
    },
  };
}

/** Node's `fetch` does not read files. This answers as a server would. */
async function fetchFile(url: string, options?: RequestInit): Promise<Response> {
  await stat(new URL(url));
  const file = await openAsBlob(new URL(url));
  const range = new Headers(options?.headers).get("range")?.match(/(\d+)-(\d+)/);
  const body = range ? file.slice(Number(range[1]), Number(range[2]) + 1) : file;
  const headers = { "content-length": String(body.size) };
  return new Response(body, { status: range ? 206 : 200, headers });
}

/** Dawn's objects die with this one. */
let dawn: GPU | undefined;

export const platform: WorkerPlatform = {
  listen: (receive) => void parentPort?.on("message", receive),

  post: (message, transfer = []) => parentPort?.postMessage(message, transfer),

  nextTask: () => setImmediate(),

  async gpu() {
    const { create, globals } = await import("webgpu").catch(() => {
      throw new Error("Node needs the package webgpu for it");
    });
    Object.assign(globalThis, globals);
    dawn ??= create([]);
    return dawn;
  },

  workerName: (url) => fileURLToPath(url),

  fetch: (url, options) => (url.startsWith("file:") ? fetchFile : fetch)(url, options),

  async contentsOf(blob) {
    const bytes = await blob.bytes();
    return {
      size: bytes.length,
      read: (position, into) => into.set(bytes.subarray(position, position + into.length)),
    };
  },

  async openStore() {
    await mkdir(cacheFolder, { recursive: true });
    return {
      names: async () => (await readdir(cacheFolder)).filter((name) => !name.startsWith(".")),
      open: (name) => contentsOfFile(join(cacheFolder, name)),
      async write(name, bytes) {
        const draft = join(cacheFolder, `.${randomUUID()}`);
        try {
          await writeFile(draft, bytes);
          await rename(draft, join(cacheFolder, name));
        } finally {
          await rm(draft, { force: true });
        }
      },
      remove: (name) => rm(join(cacheFolder, name), { force: true }),
      // Two processes write the same bytes, and either's file serves the other.
      locked: (_name, _signal, work) => work(),
    };
  },
};
