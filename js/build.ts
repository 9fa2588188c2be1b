// node build.ts WASM_BUILD SOURCES: writes the package's files in dist/.

import { execFileSync } from "node:child_process";
import { cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type BuildOptions, build } from "esbuild";

const [wasmBuild, sources] = process.argv.slice(2) as [string, string];
process.chdir(import.meta.dirname);
await rm("dist", { recursive: true, force: true });

await cp(join(wasmBuild, "wasm"), "dist/wasm", {
  recursive: true,
  filter: (path) => !/espeak\.\w+$/.test(path),
});

// espeak-ng has a folder of its own, with its licence. Servers would unpack a file named .gz.
const data = join(sources, "espeak-ng-data");
const dictionaries = (await readdir(data)).filter((name) => name.endsWith("_dict")).sort();
await mkdir("dist/espeak");
for (const name of dictionaries) {
  await writeFile(`dist/espeak/${name}.bin`, gzipSync(await readFile(join(data, name))));
}
for (const name of ["espeak.js", "espeak.wasm"]) {
  await cp(join(wasmBuild, "wasm", name), `dist/espeak/${name}`);
}
await cp(join(sources, "espeak-ng/COPYING"), "dist/espeak/COPYING");

await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["dist/wasm/*.js", "dist/espeak/espeak.js"],
  outdir: "dist",
  allowOverwrite: true,
  minify: true,
  logLevel: "error",
});

await cp("../LICENSE", "dist/licenses/shoal.txt");
for (const name of await readdir(sources)) {
  if (name === "espeak-ng-data") continue;
  await cp(join(sources, name, "debian/copyright"), `dist/licenses/${name}.txt`);
}
for (const name of ["nlohmann-json3-dev", "libprotozero-dev", "libstb-dev", "libxxhash-dev"]) {
  await cp(`/usr/share/doc/${name}/copyright`, `dist/licenses/${name}.txt`, { dereference: true });
}

for (const platform of ["browser", "node"] as const) {
  const shared: BuildOptions = {
    absWorkingDir: import.meta.dirname,
    bundle: true,
    format: "esm",
    platform,
    outdir: `dist/${platform}`,
    external: ["webgpu"],
    define: { ESPEAK_DICTIONARIES: JSON.stringify(dictionaries) },
  };
  const entries = ["index", "codec", "lm", "ocr", "onnx", "speech"];
  await build({ ...shared, entryPoints: entries.map((name) => `src/${name}.ts`), splitting: true });
  // A bundler copies this file alone, so it imports no other.
  await build({ ...shared, entryPoints: ["src/worker/worker.ts"] });
}

execFileSync("node_modules/.bin/tsc", ["--project", "tsconfig.types.json"], { stdio: "inherit" });
