import { parseArgs } from "node:util";
import type { Timing } from "./models.ts";

export function readArguments() {
  const { values, positionals } = parseArgs({
    options: {
      threads: { type: "string", default: "1" },
      rounds: { type: "string", default: "9" },
    },
    allowPositionals: true,
  });
  const files: Record<string, string> = Object.fromEntries(
    positionals.map((pair) => pair.split("=")),
  );
  return { files, threads: Number(values.threads), rounds: Number(values.rounds) };
}

export function printTimings(timings: Timing[]): void {
  let product = 1;
  for (const { name, shoal, peer } of timings) {
    product *= peer / shoal;
    const ratio = (peer / shoal).toFixed(2);
    console.log(`${name}: ${shoal.toFixed(1)} ms, and the peer ${peer.toFixed(1)}: ${ratio}x`);
  }
  if (timings.length > 1)
    console.log(`geometric mean: ${(product ** (1 / timings.length)).toFixed(2)}x`);
}
