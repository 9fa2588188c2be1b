// The worker's script. It runs calls one after another, since C++ that waits for a promise is
// still in the middle of its work.

import { platform } from "#worker-platform";
import { messageOf, ShoalError } from "../error.ts";
import type { Call } from "../protocol.ts";
import { abandoned, Host } from "./host.ts";

const host = new Host();
const stops = new Map<number, AbortController>();
let queue: Promise<unknown> = Promise.resolve();

/** Every array of bytes that leaves is a fresh copy, and so can be handed over. */
function buffersIn(value: unknown): ArrayBuffer[] {
  if (value instanceof Uint8Array) return [value.buffer as ArrayBuffer];
  return value && typeof value === "object" ? Object.values(value).flatMap(buffersIn) : [];
}

async function run(call: Call, stop: AbortSignal): Promise<void> {
  const { serial } = call;
  const send = (event: unknown) =>
    platform.post({ type: "event", serial, event }, buffersIn(event));
  try {
    const value = await host.call(call, { stop, send });
    platform.post({ type: "result", serial, value }, buffersIn(value));
  } catch (error) {
    if (error === stop.reason) return;
    if (!(error instanceof ShoalError)) throw error;
    platform.post({ type: "error", serial, kind: error.kind, message: error.message });
  } finally {
    stops.delete(serial);
  }
}

function crash(error: unknown): void {
  const isMemory = error instanceof RangeError && /alloc|memory|length/i.test(error.message);
  const kind = error instanceof ShoalError ? error.kind : isMemory ? "out-of-memory" : "failed";
  const message = `Shoal's worker has ended, with all that it held: ${messageOf(error)}`;
  platform.post({ type: "crash", kind, message });
}

platform.listen((message) => {
  if (message.type === "start") {
    queue = host.start(message);
  } else if (message.type === "stop") {
    stops.get(message.serial)?.abort(message.isAbandoned ? abandoned : undefined);
  } else {
    const stop = new AbortController();
    stops.set(message.serial, stop);
    queue = queue.then(() => run(message, stop.signal));
    queue.catch(crash);
  }
});
