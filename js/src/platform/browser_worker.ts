import { type Contents, cacheName, type WorkerPlatform } from "./platform.ts";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** Each read asks the browser's process, so small ones share a window of the file. */
function contentsOf(blob: Blob): Contents {
  const windowBytes = 64 << 10;
  const slice = (start: number, count: number) =>
    new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob.slice(start, start + count)));
  let start = 0;
  let window = new Uint8Array();
  return {
    size: blob.size,
    read(position, into) {
      if (into.length >= windowBytes) return into.set(slice(position, into.length));
      if (position < start || position + into.length > start + window.length) {
        window = slice(position, windowBytes);
        start = position;
      }
      into.set(window.subarray(position - start, position - start + into.length));
    },
  };
}

const tasks = new MessageChannel();

export const platform: WorkerPlatform = {
  listen(receive) {
    addEventListener("message", ({ data }) => receive(data));
  },

  post: (message, transfer = []) => postMessage(message, { transfer }),

  // Unlike a timer, this is not slowed in a hidden tab.
  nextTask: () =>
    new Promise((resolve) => {
      tasks.port1.onmessage = () => resolve();
      tasks.port2.postMessage(null);
    }),

  async gpu() {
    if (!navigator.gpu) throw new Error("this page has no WebGPU");
    return navigator.gpu;
  },

  workerName: (url) => url,

  fetch: (url, options) => fetch(url, options),

  contentsOf: async (blob) => contentsOf(blob),

  async openStore() {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle(cacheName, { create: true });
    return {
      names: () => Array.fromAsync(folder.keys()),
      open: async (name) => contentsOf(await (await folder.getFileHandle(name)).getFile()),
      async write(name, bytes) {
        const file = await folder.getFileHandle(name, { create: true });
        try {
          const stream = await file.createWritable();
          const piece = 16 << 20;
          for (let at = 0; at < bytes.length; at += piece) {
            await stream.write(bytes.subarray(at, at + piece));
          }
          await stream.close();
        } catch (error) {
          await folder.removeEntry(name);
          throw error;
        }
      },
      remove: (name) => folder.removeEntry(name),
      locked: (name, signal, work) =>
        navigator.locks.request(`${cacheName}:${name}`, { signal }, work),
    };
  },
};
