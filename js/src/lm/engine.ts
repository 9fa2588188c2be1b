import { Engine } from "../engine.ts";

export const engine = new Engine({
  single: [new URL("../wasm/lm.js", import.meta.url), new URL("../wasm/lm.wasm", import.meta.url)],
  threaded: [
    new URL("../wasm/lm-threads.js", import.meta.url),
    new URL("../wasm/lm-threads.wasm", import.meta.url),
  ],
});
