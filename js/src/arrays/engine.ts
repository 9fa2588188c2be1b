import { Engine } from "../engine.ts";

export const engine = new Engine({
  single: [
    new URL("../wasm/arrays.js", import.meta.url),
    new URL("../wasm/arrays.wasm", import.meta.url),
  ],
  threaded: [
    new URL("../wasm/arrays-threads.js", import.meta.url),
    new URL("../wasm/arrays-threads.wasm", import.meta.url),
  ],
});
