// Requests: for the hub's client in C++, for the page's own URLs, and for the codec's ranges.

import { platform } from "#worker-platform";
import { messageOf, ShoalError } from "../error.ts";
import type { Progress } from "../models.ts";

/** One GET request of src/hub/web/fetch.cpp. No method throws. */
export class Transfer {
  status = 0;
  headers: [string, string][] = [];
  failure = "";
  /** Whether the failure was the network's, and so may not happen again. */
  dropped = false;

  readonly #request: (signal: AbortSignal) => Promise<Response>;
  readonly #closing = new AbortController();
  readonly #stop: AbortSignal;
  readonly #stallSeconds: number;
  #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;

  constructor(url: string, start: number, token: string, stallSeconds: number, stop: AbortSignal) {
    const headers = {
      ...(start > 0 && { range: `bytes=${start}-` }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    // A damaged answer must not come again from the HTTP cache, and a sound one is stored anyway.
    this.#request = (signal) => platform.fetch(url, { headers, signal, cache: "no-store" });
    this.#stop = stop;
    this.#stallSeconds = stallSeconds;
  }

  async open(): Promise<void> {
    const signal = AbortSignal.any([this.#closing.signal, this.#stop]);
    const response = await this.#watch(this.#request(signal));
    this.status = response?.status ?? 0;
    this.headers = [...(response?.headers ?? [])];
    this.#reader = response?.body?.getReader();
  }

  async read(): Promise<Uint8Array | undefined> {
    return this.#reader && (await this.#watch(this.#reader.read()))?.value;
  }

  close(): void {
    this.#closing.abort();
  }

  async #watch<T>(step: Promise<T>): Promise<T | undefined> {
    const stall = () => this.#closing.abort(new Error(`no data for ${this.#stallSeconds} s`));
    const timer = setTimeout(stall, 1000 * this.#stallSeconds);
    try {
      return await step;
    } catch (error) {
      this.failure = messageOf(error);
      this.dropped = !this.#stop.aborted;
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Runs `read` on a successful response. Any failure names the URL. */
export async function request<T>(
  url: string,
  options: RequestInit,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  try {
    const response = await platform.fetch(url, options);
    if (!response.ok) throw new Error(`the server answers ${response.status}`);
    return await read(response);
  } catch (error) {
    throw new ShoalError("unavailable", `cannot fetch ${url}: ${messageOf(error)}`);
  }
}

export function download(url: string, signal: AbortSignal, report: (now: Progress) => void) {
  return request(url, { signal }, async ({ headers, body }) => {
    const total = headers.has("content-encoding") ? 0 : Number(headers.get("content-length"));
    let loaded = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(piece, next) {
        loaded += piece.length;
        report({ file: url, loaded, total });
        next.enqueue(piece);
      },
    });
    return new Response(body?.pipeThrough(counter)).blob();
  });
}

export async function sizeOf(source: string | Blob, signal: AbortSignal): Promise<number> {
  if (source instanceof Blob) return source.size;
  return request(source, { method: "HEAD", signal }, async ({ headers }) => {
    if (!headers.has("content-length")) throw new Error("the server does not give its length");
    return Number(headers.get("content-length"));
  });
}

/** The ranges' bytes, joined. */
export async function readRanges(
  source: string | Blob,
  ranges: [start: number, stop: number][],
  signal: AbortSignal,
): Promise<Uint8Array> {
  const pieces: Blob[] = [];
  const waiting = ranges.entries();
  const work = async () => {
    for (const [at, [start, stop]] of waiting) {
      const options = { signal, headers: { range: `bytes=${start}-${stop - 1}` } };
      pieces[at] =
        source instanceof Blob
          ? source.slice(start, stop)
          : await request(source, options, async (response) => {
              if (response.status === 206) return response.blob();
              await response.body?.cancel();
              throw new Error("the server does not serve ranges");
            });
    }
  };
  const connections = 6;
  await Promise.all(Array.from({ length: connections }, work));
  return new Blob(pieces).bytes();
}
