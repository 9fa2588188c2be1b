// Compiles stored shaders with Dawn, Chrome's WebGPU, which is stricter than wgpu.
//
//   node scripts/dawn.mjs PACKAGES SHADERS
//
// PACKAGES is the folder in which npm has installed `webgpu`. SHADERS/default holds shaders that
// must fit WebGPU's default limits, and SHADERS/best those that were made for a device's own.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const [packages, shaders] = process.argv.slice(2);
const { create } = await import(pathToFileURL(resolve(packages, "node_modules/webgpu/index.js")));
// The null back end validates as the others do, and generates no machine code. Dawn is freed with
// this object, even under a live device, and a module's constant is collected after its last use.
globalThis.gpu = create(["backend=null"]);
const adapter = await globalThis.gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: ["shader-f16", "subgroups"] });
// Only wgpu has f64, and this dialect of cooperative matrices.
const native = /\bf64\b|\bcoop(_mat|Load)|#include matrices/;

function wgslFiles(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".wgsl"))
    .map((name) => ({ path: join(folder, name), code: readFileSync(join(folder, name), "utf8") }));
}

/** Dawn's first complaint, if it has one. The default limits apply to a pipeline only. */
async function complaint(code, limits = "default") {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  if (limits === "default") {
    device.createComputePipeline({ layout: "auto", compute: { module, entryPoint: "main" } });
  }
  return (await device.popErrorScope())?.message;
}

/** What a template's line becomes, with any word for each of its variables. */
function patternOf(line) {
  const escaped = (text) => text.replace(/[^\w ]/g, "\\$&");
  return new RegExp(`^${line.split(/\$\{\w+\}/).map(escaped).join("\\w+")}$`, "m");
}

/** The templates of which no shader has a line that is theirs alone. */
function neverSeen(templates, seenLines) {
  const linesOf = ({ code }) => code.split("\n").map((line) => line.trim());
  const seen = [...seenLines].join("\n");
  return templates.filter((template) => {
    const shared = new Set(templates.filter((other) => other !== template).flatMap(linesOf));
    return !linesOf(template).some((line) => !shared.has(line) && patternOf(line).test(seen));
  });
}

/** If Dawn passed over these faults, its silence would mean nothing. */
async function requireStrictness() {
  const main = (body) =>
    `@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) { ${body} }`;
  const divergent = main("if i == 0 { workgroupBarrier(); }");
  const oversized = `var<workgroup> tile: array<u32, 4097>; ${main("tile[i] = i;")}`;
  if (!/uniform control flow/.test(await complaint(divergent))) {
    throw new Error("Dawn does not check uniformity");
  }
  if (!/workgroup storage/.test(await complaint(oversized))) {
    throw new Error("Dawn does not check the limit on workgroup memory");
  }
}

await requireStrictness();
const failures = [];
const compiled = new Set();
const seenLines = new Set();
let skipped = 0;
for (const limits of ["default", "best"]) {
  for (const { path, code } of wgslFiles(join(shaders, limits))) {
    if (compiled.has(basename(path))) continue;
    if (limits === "best" && native.test(code)) {
      ++skipped;
      continue;
    }
    compiled.add(basename(path));
    for (const line of code.split("\n")) seenLines.add(line);
    const message = await complaint(code, limits);
    if (message) failures.push(`${path}: ${message}`);
  }
}
device.destroy();
delete globalThis.gpu;
const templates = wgslFiles(fileURLToPath(new URL("../src", import.meta.url)));
for (const { path, code } of neverSeen(templates, seenLines)) {
  if (!native.test(code)) failures.push(`${path}: no test compiles it`);
}

for (const failure of failures) console.log(failure);
const verdict = failures.length > 0 ? "FAILED" : "PASSED";
console.log(
  `[  ${verdict}  ] Dawn: ${compiled.size} shaders from ${templates.length} files, ` +
    `${failures.length} failures; ${skipped} more need f64 or matrices.`,
);
process.exitCode = failures.length > 0 ? 1 : 0;
