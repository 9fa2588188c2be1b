// Runs espeak-ng as the program that it is, with lines of text in and out, for `ChildProcess` in
// src/platform/web. No method throws.

import { messageOf } from "../error.ts";
import type { EspeakFiles } from "../protocol.ts";
import { instantiate } from "./emscripten.ts";
import { request } from "./http.ts";

class Process {
  readonly #input: string[] = [];
  readonly #output: string[] = [];
  #failure: Error | undefined;
  /** Settles when it has ended, or is waiting for input. */
  #idle = Promise.withResolvers<void>();
  #giveLine: ((line: string) => void) | undefined;

  async start(files: EspeakFiles, words: string[]): Promise<void> {
    const module = await instantiate<{ run(words: string[]): Promise<number> }>(files, {
      print: (line: string) => this.#output.push(line),
      printErr: () => {},
      nextLine: () => this.#nextLine(),
      provide: async (path: string) => {
        const url = files.dictionaries[path.slice(path.lastIndexOf("/") + 1)];
        if (!url || module.FS.analyzePath(path).exists) return;
        try {
          module.FS.writeFile(path, await request(url, {}, gunzip), { canOwn: true });
        } catch (error) {
          this.#failure = error as Error;
        }
      },
    });
    // Its `exit` rejects. Either way, the next read finds no line.
    const ended = () => this.#idle.resolve();
    module.run(words).then(ended, ended);
  }

  /** Whole lines. */
  write(text: string): void {
    this.#input.push(...text.split(/(?<=\n)/));
    const giveLine = this.#giveLine;
    if (!giveLine) return;
    this.#giveLine = undefined;
    this.#idle = Promise.withResolvers();
    giveLine(this.#input.shift() as string);
  }

  async readLine(): Promise<string | Error | undefined> {
    await this.#idle.promise;
    return this.#failure ?? this.#output.shift();
  }

  async #nextLine(): Promise<string> {
    return (
      this.#input.shift() ??
      new Promise((resolve) => {
        this.#giveLine = resolve;
        this.#idle.resolve();
      })
    );
  }
}

function gunzip({ body }: Response): Promise<Uint8Array> {
  return new Response(body?.pipeThrough(new DecompressionStream("gzip"))).bytes();
}

export class Programs {
  readonly #files: EspeakFiles;
  readonly #running = new Map<number, Process>();
  #last = 0;

  constructor(files: EspeakFiles) {
    this.#files = files;
  }

  /** Gives its number, or why it did not start. */
  async start(words: string[]): Promise<number | string> {
    const process = new Process();
    try {
      await process.start(this.#files, words);
    } catch (error) {
      return messageOf(error);
    }
    this.#running.set(++this.#last, process);
    return this.#last;
  }

  write(id: number, text: string): void {
    this.#running.get(id)?.write(text);
  }

  async readLine(id: number): Promise<string | Error | undefined> {
    return this.#running.get(id)?.readLine();
  }

  end(id: number): void {
    this.#running.delete(id);
  }
}
