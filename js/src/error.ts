export type ErrorKind =
  /** Bad input. */
  | "invalid"
  /** Valid input that Shoal, the device or the browser cannot handle. */
  | "unsupported"
  /** A file did not arrive whole. */
  | "unavailable"
  | "cache-full"
  | "out-of-memory"
  | "device-lost"
  | "failed";

export class ShoalError extends Error {
  override readonly name = "ShoalError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
