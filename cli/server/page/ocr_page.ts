// One page that was read: its picture with a box around each word, and its text.

type Point = [number, number];

interface Word {
  text: string;
  box: [Point, Point, Point, Point];
}

export interface Page {
  width: number;
  height: number;
  lines: { text: string; row: number; words: Word[] }[];
}

function shape(
  name: string,
  attributes: Record<string, string | number>,
  children: (Node | string)[] = [],
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  for (const child of children) element.append(child);
  return element;
}

function lettering({ text, box: [[left, top], [right, topRight], , [x, y]] }: Word): SVGElement {
  const height = Math.hypot(x - left, y - top);
  const degrees = (Math.atan2(topRight - top, right - left) * 180) / Math.PI;
  const attributes = {
    transform: `translate(${x} ${y}) rotate(${degrees})`,
    y: -height / 4,
    "font-size": height * 0.7,
    textLength: Math.hypot(right - left, topRight - top),
    lengthAdjust: "spacingAndGlyphs",
  };
  return shape("text", attributes, [text]);
}

/** Browsers cannot draw a PDF or a TIFF. With no `picture`, the words are set in their boxes. */
export function drawPage({ width, height, lines }: Page, picture?: string): SVGElement {
  const words = lines.flatMap((line) => line.words);
  const under = picture ? [shape("image", { href: picture, width, height })] : words.map(lettering);
  const boxes = words.map(({ text, box }) =>
    shape("polygon", { points: box.join(" ") }, [shape("title", {}, [text])]),
  );
  const attributes = { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" };
  return shape("svg", attributes, [...under, ...boxes]);
}

export function textOf({ lines }: Page): string {
  const gap = (i: number) => (i === 0 ? "" : lines[i]?.row === lines[i - 1]?.row ? " " : "\n");
  return lines.map((line, i) => gap(i) + line.text).join("");
}
