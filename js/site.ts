// node site.ts FOLDER [PORT]: writes the demo, a static site, and with a port serves it.

import { cp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { serve } from "./serve.ts";

const folder = resolve(process.argv[2] as string);
const port = process.argv[3];
process.chdir(import.meta.dirname);

await rm(folder, { recursive: true, force: true });
for (const part of ["browser", "wasm", "espeak", "licenses"]) {
  await cp(`dist/${part}`, join(folder, "shoal", part), { recursive: true });
}
await cp("demo/index.html", join(folder, "index.html"));
await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["demo/main.ts", "demo/style.css"],
  outdir: folder,
  bundle: true,
  splitting: true,
  format: "esm",
  external: ["shoal", "shoal/*"],
});

if (port) (await serve(folder, Number(port))).printUrls();
