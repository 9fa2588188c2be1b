import { Reader } from "shoal/ocr";
import { describe, type Panel } from "./panel.ts";

function drawSample(canvas: HTMLCanvasElement, context: CanvasRenderingContext2D): void {
  Object.assign(canvas, { width: 720, height: 400 });
  context.fillStyle = "#f6efdd";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = "#222";
  context.font = "38px serif";
  context.rotate(-0.04);
  const lines = ["Harbour notice", "High water is at 6:45 today.", "Keep the slipway clear."];
  for (const [row, line] of lines.entries()) context.fillText(line, 70, 140 + 80 * row);
  context.resetTransform();
}

export function start(panel: Panel): void {
  const canvas = panel.find<HTMLCanvasElement>("canvas");
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  let reader: Reader | undefined;
  drawSample(canvas, context);

  panel.field("model").onchange = () => {
    reader?.release();
    reader = undefined;
  };

  panel.onSubmit(async (signal) => {
    const file = panel.field("image").files?.[0];
    if (file) {
      const bitmap = await createImageBitmap(file);
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
      context.drawImage(bitmap, 0, 0);
      bitmap.close();
    } else {
      drawSample(canvas, context);
    }
    const own = [...(panel.field("model").files ?? [])];
    const options = { signal, onProgress: panel.showDownload };
    reader ??= await Reader.load(own.length > 0 ? own : undefined, options);

    panel.say("Reading…");
    const began = performance.now();
    const { text, lines } = await reader.read(canvas, { signal });
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    panel.find(".result").textContent = text;
    context.strokeStyle = "#06929f";
    context.lineWidth = canvas.width / 250;
    for (const { box } of lines) {
      context.stroke(new Path2D(`M${box.map(({ x, y }) => `${x} ${y}`).join("L")}Z`));
    }
    return `Lines found: ${lines.length}, in ${seconds} s on ${describe(reader.device)}.`;
  });
}
