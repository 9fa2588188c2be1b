import { rm } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { cacheFolder } from "./node_cache.ts";
import type { Platform } from "./platform.ts";

export const platform: Platform = {
  startWorker(receive, fail) {
    // The program's own flags, such as --input-type, need not suit a worker.
    const worker = new Worker(new URL("./worker.js", import.meta.url), { execArgv: [] });
    worker.on("message", receive);
    worker.on("error", (error) => fail(String(error)));
    return {
      post: (message, transfer) => worker.postMessage(message, transfer),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
      terminate: () => void worker.terminate(),
    };
  },

  hasThreads: () => true,

  resolve: (url) => (URL.canParse(url) ? new URL(url) : pathToFileURL(String(url))).href,

  clearCache: () => rm(cacheFolder, { recursive: true, force: true }),
};
