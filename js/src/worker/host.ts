// A module, with the services that its C++ reaches through `host` in src/platform/web/host.h.

import { platform } from "#worker-platform";
import { type ErrorKind, messageOf, ShoalError } from "../error.ts";
import { type Call, folderOf, type Start } from "../protocol.ts";
import { Cache, hubFolder } from "./cache.ts";
import { Driver } from "./driver.ts";
import { instantiate, type Module } from "./emscripten.ts";
import { Programs } from "./espeak.ts";
import { digest, Files } from "./files.ts";
import { readRanges, sizeOf, Transfer } from "./http.ts";

type Answer = { value: unknown } | { kind: ErrorKind; message: string };

interface Exports {
  call(name: string, request: object, device: string, threads: number): Promise<Answer>;
}

/** What a call's caller gives it. */
export interface Caller {
  stop: AbortSignal;
  send(event: unknown): void;
}

/** The reason of a `stop` whose caller has gone. */
export const abandoned = Symbol("abandoned");

/** A rejection would unwind C++ with an exception that it cannot catch. */
function settled<T>(work: Promise<T>): Promise<T | ShoalError> {
  return work.catch((error) =>
    error instanceof ShoalError ? error : new ShoalError("failed", messageOf(error)),
  );
}

export class Host {
  // `start` sets these, and `call` the last.
  #module!: Module & Exports;
  #files!: Files;
  #cache!: Cache;
  #threads!: number;
  #caller!: Caller;

  async start({ module, espeak, threads, cache, environment }: Start): Promise<this> {
    this.#threads = threads;
    this.#module = await instantiate<Exports>(module, {
      helpers: threads - 1,
      host: { ...this.#services(), programs: espeak && new Programs(espeak) },
      preRun: ({ ENV }: Module) => Object.assign(ENV, environment, { HF_HOME: hubFolder }),
      printErr: (line: string) =>
        platform.post({ type: "notice", message: line.replace(/^shoal: /, "") }),
    });
    this.#files = new Files(this.#module.FS);
    this.#cache = new Cache(this.#files, cache);
    return this;
  }

  /** A ShoalError leaves the module usable, and any other does not. */
  async call({ name, request, device, files = {}, hubModel }: Call, caller: Caller) {
    this.#caller = caller;
    for (const [path, file] of Object.entries(files)) {
      if (file instanceof Uint8Array) {
        this.#files.write(path, file);
      } else if (file instanceof Blob) {
        this.#files.mount(path, await platform.contentsOf(file));
      } else {
        this.#files.mount(path, await this.#cache.fetch(file, caller.stop, caller.send));
      }
    }
    await platform.nextTask();
    if (caller.stop.reason === abandoned) throw abandoned;
    if (name === "readFolder") return this.#readFolder(request.folder as string);

    const run = () => this.#module.call(name, request, device, this.#threads);
    const answer = await (hubModel ? this.#cache.withHub(hubModel, caller.stop, run) : run());
    if (name === "release") {
      for (const id of request.ids as number[]) this.#files.remove(folderOf(id));
    }
    if ("value" in answer) return answer.value;
    // The page knows its files by their paths in their folder.
    throw new ShoalError(answer.kind, answer.message.replaceAll(/\/files\/\d+\/(model\/)?/g, ""));
  }

  #readFolder(folder: string): { name: string; bytes: Uint8Array }[] {
    return this.#files.list(folder).map((path) => ({
      name: path.slice(folder.length + 1),
      bytes: this.#files.read(path).slice(),
    }));
  }

  #services() {
    const digestOf = async (path: string, algorithm: string, header: string) => {
      const bytes = this.#files.read(path);
      return digest(algorithm, header ? await new Blob([header, bytes]).bytes() : bytes);
    };
    return {
      driver: new Driver(() => this.#module.wasmMemory.buffer),
      report: async (event: unknown) => {
        if (event !== undefined) this.#caller.send(event);
        await platform.nextTask();
        return !this.#caller.stop.aborted;
      },
      http: {
        client: (token: string, stallSeconds: number) => ({
          get: (url: string, start: number) =>
            new Transfer(url, start, token, stallSeconds, this.#caller.stop),
        }),
      },
      files: {
        digest: (path: string, algorithm: string, header: string) =>
          settled(digestOf(path, algorithm, header)),
        persist: () => settled(this.#cache.persist()),
      },
      ranges: {
        size: (source: string | Blob) => settled(sizeOf(source, this.#caller.stop)),
        read: (source: string | Blob, ranges: [number, number][]) =>
          settled(readRanges(source, ranges, this.#caller.stop)),
      },
    };
  }
}
