/** The server's limit for one request. */
const MAX_CHARACTERS = 4096;

/** From the best place to cut. A long word before a full stop is seldom an abbreviation. */
const CUTS = [/\n\s*\n/g, /\p{Ll}{5}[.!?]["'”’)]*\s+|[。！？।]/gu, /[.!?;:,]\s+|[，、]/g, /\s+/g];

function isInCode(before: string): boolean {
  return (before.match(/^ *(```|~~~)/gm)?.length ?? 0) % 2 === 1;
}

function firstPiece(text: string): string {
  if (text.length <= MAX_CHARACTERS) return text;
  const most = text.slice(0, MAX_CHARACTERS).replace(/[\uD800-\uDBFF]$/, ""); // half a character
  for (const cut of CUTS) {
    const starts = [...most.matchAll(cut)].map((at) => most.slice(0, at.index + at[0].length));
    const piece = starts.findLast((start) => !isInCode(start)) ?? starts.at(-1);
    if (piece) return piece;
  }
  return most;
}

/** Cuts a text into requests, with nothing left out. */
export function* piecesOf(text: string): Generator<string> {
  for (let at = 0; at < text.length; ) {
    const piece = firstPiece(text.slice(at));
    at += piece.length;
    yield piece;
  }
}
