import type { DeviceInfo } from "shoal";
import type { Progress } from "shoal/speech";

export function describe({ kind, name, threads }: DeviceInfo): string {
  if (kind === "gpu") return `WebGPU (${name})`;
  return `WebAssembly, ${threads} ${threads === 1 ? "thread" : "threads"}`;
}

/** A section of the page: a form that starts work, a button that stops it, and a line of status. */
export class Panel {
  readonly #section: HTMLElement;

  constructor(section: HTMLElement) {
    this.#section = section;
  }

  find<Found extends Element = HTMLElement>(selector: string): Found {
    return this.#section.querySelector(selector) as Found;
  }

  field(name: string): HTMLInputElement {
    return this.find(`[name=${name}]`);
  }

  say(text: string, isFailure = false): void {
    const status = this.find("[role=status]");
    status.textContent = text;
    status.classList.toggle("failed", isFailure);
    this.find("progress").hidden = true;
  }

  readonly showDownload = ({ file, loaded, total }: Progress): void => {
    const megabytes = (bytes: number) => (bytes / 1e6).toFixed(0);
    const name = file.slice(file.lastIndexOf("/") + 1);
    this.say(`Downloading ${name}: ${megabytes(loaded)} of ${megabytes(total)} MB`);
    Object.assign(this.find("progress"), { hidden: false, max: total || 1, value: loaded });
  };

  /** `work` gives the status to end on. */
  onSubmit(work: (signal: AbortSignal) => Promise<string>): void {
    const [start, stop] = [this.find<HTMLButtonElement>("button"), this.field("stop")];
    this.find("form").onsubmit = async (event) => {
      event.preventDefault();
      const stopping = new AbortController();
      stop.onclick = () => stopping.abort();
      [start.disabled, stop.disabled] = [true, false];
      this.say("Starting…");
      try {
        this.say(await work(stopping.signal));
      } catch (error) {
        const { aborted } = stopping.signal;
        this.say(aborted ? "Stopped." : (error as Error).message, !aborted);
      }
      [start.disabled, stop.disabled] = [false, true];
    };
  }
}
