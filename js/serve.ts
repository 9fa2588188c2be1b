import { preview } from "vite";

/** Serves a folder on this machine alone, with the headers that give its pages threads. */
export function serve(folder: string, port: number) {
  const headers = {
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-embedder-policy": "require-corp",
  };
  return preview({
    configFile: false,
    appType: "mpa",
    build: { outDir: folder },
    preview: { host: "127.0.0.1", port, strictPort: true, headers },
  });
}
