// node bench/wasm.ts [--threads N] [--rounds N] MODEL=FILE...
//
// Shoal against onnxruntime-web, on WebAssembly in Chromium. A MODEL is piper, detection or minilm.

import { mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { serve } from "../serve.ts";
import { launch } from "../test/browser.ts";
import type { Timing } from "./models.ts";
import { printTimings, readArguments } from "./report.ts";

const { files, threads, rounds } = readArguments();
const folder = await mkdtemp(join(tmpdir(), "shoal-bench-"));
const here = import.meta.dirname;
const links = {
  ...files,
  shoal: `${here}/../dist`,
  ort: `${here}/../node_modules/onnxruntime-web/dist`,
};
for (const [name, path] of Object.entries(links)) await symlink(resolve(path), join(folder, name));
await writeFile(join(folder, "index.html"), "<!doctype html>");
await build({ entryPoints: [`${here}/models.ts`], outdir: folder, format: "esm" });

const server = await serve(folder, 0);
const browser = await launch("chromium", false);
try {
  const page = await browser.newPage();
  await page.goto(server.resolvedUrls?.local[0] as string);
  const urls = Object.fromEntries(Object.keys(files).map((name) => [name, `/${name}`]));
  const timings = await page.evaluate(`(async () => {
    const libraries = [await import("/shoal/browser/onnx.js"), await import("/ort/ort.wasm.min.mjs")];
    for (const { env } of libraries) env.wasm.numThreads = ${threads};
    const { raceModels } = await import("/models.js");
    return raceModels(...libraries, ${JSON.stringify(urls)}, "wasm", ${rounds});
  })()`);
  printTimings(timings as Timing[]);
} finally {
  await browser.close();
  await server.close();
  await rm(folder, { recursive: true });
}
