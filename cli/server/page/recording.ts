export const SAMPLE_RATE = 24_000;

/** The server's 16-bit samples, as they arrive. */
export class Recording {
  readonly parts: Int16Array<ArrayBuffer>[] = [];
  private samples = 0;
  private held = new Uint8Array(); // half a sample

  get seconds(): number {
    return this.samples / SAMPLE_RATE;
  }

  add(piece: Uint8Array): void {
    const bytes = new Uint8Array(this.held.length + piece.length);
    bytes.set(this.held);
    bytes.set(piece, this.held.length);
    const count = Math.floor(bytes.length / 2);
    this.held = bytes.slice(2 * count);
    this.samples += count;
    // At most a second each, since the player goes a part at a time.
    for (let at = 0; at < count; at += SAMPLE_RATE) {
      this.parts.push(new Int16Array(bytes.buffer, 2 * at, Math.min(SAMPLE_RATE, count - at)));
    }
  }

  toWav(): Blob {
    const u32 = (value: number) => Uint32Array.of(Math.min(value, 2 ** 32 - 1));
    const bytes = 2 * this.samples;
    const monoPcm = Uint16Array.of(1, 1);
    const sampleSize = Uint16Array.of(2, 16);
    const format = [u32(16), monoPcm, u32(SAMPLE_RATE), u32(2 * SAMPLE_RATE), sampleSize];
    const header = ["RIFF", u32(bytes + 36), "WAVEfmt ", ...format, "data", u32(bytes)];
    return new Blob([...header, ...this.parts], { type: "audio/wav" });
  }
}
