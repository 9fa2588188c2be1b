import { bytesOf, call, type Voice } from "./api";
import { byId, disable, download, onSubmit, show, showError } from "./dom";
import { piecesOf } from "./pieces";
import { Player } from "./player";
import { Recording } from "./recording";

/** For the progress bar, until the voice's own pace is known. */
const CHARACTERS_A_SECOND = 15;

const form = byId("speech", HTMLFormElement);
const textField = byId("text", HTMLTextAreaElement);
const voiceField = byId("voice", HTMLSelectElement);
const speedField = byId("speed", HTMLSelectElement);
const speak = byId("speak", HTMLButtonElement);
const pause = byId("pause", HTMLButtonElement);
const stop = byId("stop", HTMLButtonElement);
const save = byId("save", HTMLButtonElement);
const progress = byId("progress", HTMLProgressElement);
const audio = byId("audio", HTMLAudioElement);
const status = byId("speech-status", HTMLElement);

let voices: Voice[] = [];
let reading: Reading | undefined;

export function offerSpeech(served: Voice[]): void {
  voices = served;
  form.hidden = voices.length === 0;
  const label = ({ id, alias, language }: Voice) =>
    `${id} (${[alias, language].filter(Boolean).join(", ")})`;
  voiceField.replaceChildren(...voices.map((voice) => new Option(label(voice))));
}

function clock(seconds: number): string {
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** The text's first words. */
function nameFor(text: string): string {
  const words = text.slice(0, 200).match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["speech"];
  return [...words.slice(0, 6).join("-")].slice(0, 50).join("");
}

/** One press of Speak. The text is asked for piece by piece, and is heard meanwhile. */
class Reading {
  private readonly requests = new AbortController();
  private readonly recording = new Recording();
  private readonly player = new Player(this.recording, () => this.update());
  private expectedSeconds = 0;
  private isWhole = false;
  private isPaused = false;

  constructor(private readonly text: string) {}

  async run(voice: Voice | undefined, speed: number): Promise<void> {
    const { signal } = this.requests;
    const settings = { model: voice?.model, voice: voice?.id, speed, response_format: "pcm" };
    this.expectedSeconds = this.text.length / CHARACTERS_A_SECOND / speed;
    pause.disabled = stop.disabled = progress.hidden = false;
    progress.value = 0;
    show(status, "Speaking…");
    try {
      let done = 0;
      for (const input of piecesOf(this.text)) {
        const body = JSON.stringify({ ...settings, input });
        for await (const bytes of bytesOf(await call("v1/audio/speech", signal, body))) {
          this.recording.add(bytes);
          this.player.play();
        }
        done += input.length;
        this.expectedSeconds = (this.recording.seconds * this.text.length) / done;
      }
      signal.throwIfAborted();
      this.isWhole = true;
      save.disabled = false;
      show(status, `Speaking… All ${clock(this.recording.seconds)} can be saved now.`);
      this.update();
    } catch (error) {
      if (signal.aborted) return;
      this.discard();
      showError(status, error);
    }
  }

  private update(): void {
    if (this.requests.signal.aborted) return;
    progress.value = this.player.seconds / Math.max(this.expectedSeconds, this.recording.seconds);
    if (this.isWhole && this.player.isIdle) this.stop();
  }

  togglePause(): void {
    this.isPaused = !this.isPaused;
    this.player.setPaused(this.isPaused);
    pause.textContent = this.isPaused ? "Resume" : "Pause";
  }

  /** Leaves what there is, to hear again or to save. */
  stop(): void {
    this.end();
    const { seconds, parts } = this.recording;
    const isSilent = parts.every((part) => part.every((sample) => sample === 0));
    save.disabled = audio.hidden = isSilent;
    if (!isSilent) audio.src = URL.createObjectURL(this.recording.toWav());
    if (!this.isWhole) show(status, `Stopped. Only the first ${clock(seconds)} was made.`);
    else show(status, isSilent ? "This text has no words or numbers to say." : "");
  }

  save(): void {
    download(this.recording.toWav(), `${nameFor(this.text)}${this.isWhole ? "" : "-partial"}.wav`);
  }

  discard(): void {
    this.end();
    URL.revokeObjectURL(audio.src);
    audio.removeAttribute("src");
    audio.load();
    audio.hidden = true;
    disable(save, speak);
  }

  private end(): void {
    if (!this.requests.signal.aborted) this.player.close();
    this.requests.abort();
    progress.hidden = true;
    pause.textContent = "Pause";
    disable(pause, speak);
    disable(stop, speak);
  }
}

onSubmit(form, () => {
  reading?.discard();
  reading = new Reading(textField.value);
  return reading.run(voices[voiceField.selectedIndex], Number(speedField.value));
});
pause.onclick = () => reading?.togglePause();
stop.onclick = () => reading?.stop();
save.onclick = () => reading?.save();
