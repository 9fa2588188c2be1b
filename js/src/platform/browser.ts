import { cacheName, type Platform } from "./platform.ts";

export const platform: Platform = {
  startWorker(receive, fail) {
    // Apart from `new Worker`, a bundler copies the file as it is, and does not bundle it again.
    const script = new URL("./worker.js", import.meta.url);
    const worker = new Worker(script, { type: "module" });
    worker.onmessage = ({ data }) => receive(data);
    worker.onerror = ({ message }) => fail(message ?? `cannot load ${script}`);
    return {
      post: (message, transfer = []) => worker.postMessage(message, transfer),
      setBusy() {},
      terminate: () => worker.terminate(),
    };
  },

  hasThreads: () => crossOriginIsolated,

  resolve: (url) => new URL(url, globalThis.document?.baseURI ?? location.href).href,

  async clearCache() {
    const root = await navigator.storage.getDirectory();
    await root.getDirectoryHandle(cacheName, { create: true });
    await root.removeEntry(cacheName, { recursive: true });
  },
};
