// node bench/webgpu.ts [--rounds N] MODEL=FILE...
//
// Shoal in Node, on Dawn with its safety checks on, against ONNX Runtime's WebGPU provider and then
// TensorFlow.js. A MODEL is piper, detection, minilm or kokoro.

import { create, globals } from "webgpu";
import { race, raceModels } from "./models.ts";
import { printTimings, readArguments } from "./report.ts";
import { shoalStep, tensorflowStep } from "./training.ts";

/** The peers are installed for this benchmark alone, so the type checker does not see them. */
const importAny = (name: string) => import(name);

const { files, rounds } = readArguments();
Object.assign(globalThis, globals);
Object.defineProperty(navigator, "gpu", { value: create([]) });

const [shoal, runtime] = [
  await importAny("../dist/node/onnx.js"),
  await importAny("onnxruntime-node"),
];
printTimings(await raceModels(shoal, runtime, files, "webgpu", rounds));

const [sh, tf] = [await importAny("../dist/node/index.js"), await importAny("@tensorflow/tfjs")];
await importAny("@tensorflow/tfjs-backend-webgpu");
if (!(await tf.setBackend("webgpu"))) throw new Error("TensorFlow.js finds no WebGPU");
sh.configure({ device: "gpu" });
printTimings([await race("training step", rounds, true, shoalStep(sh), tensorflowStep(tf))]);
process.exit();
