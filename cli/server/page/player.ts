import { type Recording, SAMPLE_RATE } from "./recording";

/** Sound is queued no further ahead, since it takes twice the memory there. */
const SECONDS_AHEAD = 10;

/** Plays a recording while it grows. Make it during a click, or the browser keeps it silent. */
export class Player {
  seconds = 0; // played so far
  private readonly context = new AudioContext({ sampleRate: SAMPLE_RATE });
  private queued = 0;
  private played = 0;
  private queueEnd = 0;

  constructor(
    private readonly recording: Recording,
    private readonly onProgress: () => void,
  ) {}

  get isIdle(): boolean {
    return this.played === this.recording.parts.length;
  }

  /** Call it when the recording has grown. */
  play(): void {
    const { context } = this;
    while (context.state !== "closed" && this.queueEnd < context.currentTime + SECONDS_AHEAD) {
      const part = this.recording.parts[this.queued];
      if (!part) return;
      this.queued++;
      const buffer = context.createBuffer(1, part.length, SAMPLE_RATE);
      buffer.getChannelData(0).set(Float32Array.from(part, (sample) => sample / 32768));
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.onended = () => {
        this.played++;
        this.seconds += buffer.duration;
        this.play();
        this.onProgress();
      };
      // On a whole sample, or the joins would click.
      const soonest = Math.ceil((context.currentTime + 0.05) * SAMPLE_RATE) / SAMPLE_RATE;
      const start = this.queueEnd > context.currentTime ? this.queueEnd : soonest;
      source.start(start);
      this.queueEnd = start + buffer.duration;
    }
  }

  setPaused(paused: boolean): void {
    void (paused ? this.context.suspend() : this.context.resume());
  }

  close(): void {
    void this.context.close();
  }
}
